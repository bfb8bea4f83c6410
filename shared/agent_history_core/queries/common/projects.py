"""Which recorded folders belong to a project. Subfolders and worktrees count."""

import os
import re

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.extract.text import scrub
from agent_history_core.index import patterns
from agent_history_core.index.checkouts import main_checkout as main_checkout
from agent_history_core.index.checkouts import spellings
from agent_history_core.index.store.snapshot import Snapshot

_WORKTREES_OF_A_HOME = re.compile(r"(?:/root|(?:[A-Z]:)?/(?:Users|home)/[^/]+)/\.worktrees/")


def homes(snapshot: Snapshot) -> dict[str, str]:
    """For each recorded folder, its place in the main checkout. Those that differ only in case get one spelling."""
    return snapshot.kept(_homes)


def _homes(snapshot: Snapshot) -> dict[str, str]:
    checkouts = snapshot.checkouts()
    found = {folder: checkouts.home(folder) for folder in snapshot.project_folders()}
    spelling = {paths.comparable(home): home for home in sorted(found.values(), reverse=True)}
    return {folder: spelling[paths.comparable(home)] for folder, home in found.items()}


def home_in_report(cwd: str, homes: dict[str, str]) -> str:
    """A worktree may be named like `feature/tides`, so its last part is no subfolder unless the project has one."""
    folder, home = paths.portable(cwd), homes[cwd]
    if _WORKTREES_OF_A_HOME.match(folder):  # they may be of any project
        return folder if home == paths.in_main_checkout(folder) else home
    parent = folder.rpartition("/")[0]
    project = paths.in_main_checkout(parent)
    parent_is_a_worktree = project != parent and parent.startswith(project)
    return project if parent_is_a_worktree and home not in map(paths.portable, homes) else home


def resolve(given: str, caller: Caller) -> set[str]:
    """The spellings of a path that the caller gave."""
    path = paths.portable(paths.with_users_home(given, os.path.expanduser("~")))
    path = os.path.expanduser(path)
    if not paths.is_absolute(path):
        path = os.path.join(caller.cwd, path)
    return {main_checkout(scrub(os.path.normpath(form))) for form in spellings(path)}  # stored folders are scrubbed


def matching(snapshot: Snapshot, project: str, caller: Caller) -> list[str]:
    """The recorded folders that a path or a name stands for. Failing any, those that it would exclude."""
    given = paths.portable(project.strip())
    anchored = given.startswith(("~", "./", "../")) or given in (".", "..") or paths.is_absolute(given)
    folders = resolve(given, caller) if anchored or "/" in given else set()

    def fits(place: str) -> bool:
        has_the_name = not anchored and f"/{given}/".casefold() in f"{place}/".casefold()
        return has_the_name or any(paths.is_within(place, folder) for folder in folders)

    known = homes(snapshot)
    found = [cwd for cwd, home in known.items() if any(map(fits, {home, *spellings(cwd)}))]
    if found or given.startswith("."):
        return found
    pattern = os.path.expanduser(given)
    return [cwd for cwd, home in known.items() if cwd and patterns.covers(pattern, cwd, home)]
