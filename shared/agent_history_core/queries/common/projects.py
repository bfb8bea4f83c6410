"""Which recorded folders belong to a project. Subfolders and worktrees count."""

import os
import re
import time
from functools import lru_cache
from pathlib import PurePosixPath

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.sources.formats.decoding import open_regular

# `worktrees/PROJECT/NAME`, as terminals and editors lay them out. It captures the project.
_WORKTREES_BY_PROJECT = re.compile(r"/(?:worktrees|conductor/workspaces)/([^/]+)/[^/]")
_WORKTREES_OF_A_HOME = re.compile(r"(?:/root|(?:[A-Z]:)?/(?:Users|home)/[^/]+)/\.worktrees/")


def main_checkout(path: str) -> str:
    """The same place in the repository's main checkout."""
    return _main_checkout(paths.in_main_checkout(path), int(time.monotonic() // 60))


@lru_cache(maxsize=8192)
def _main_checkout(path: str, minute: int) -> str:
    """A worktree elsewhere is known by its `.git` file, which is read for that."""
    folder = path
    while os.path.isabs(folder) and (parent := os.path.dirname(folder)) != folder and not folder.startswith("//"):
        if os.path.isdir(marker := os.path.join(folder, ".git")):
            break
        try:
            with open_regular(marker) as file:
                pointer = file.read(4096).decode(errors="replace").removeprefix("gitdir:").strip()
        except (OSError, ValueError):
            folder = parent
            continue
        target = paths.portable(os.path.normpath(os.path.join(folder, pointer)))
        main, found, _ = target.partition("/.git/worktrees/")
        return main + path[len(folder) :] if found else path
    return path


def homes(snapshot: Snapshot) -> dict[str, str]:
    """For each recorded folder, its place in the main checkout."""
    found = {cwd: main_checkout(cwd) for cwd in snapshot.project_folders()}
    # Such a worktree is gone or on another machine, and only its project's name is left to go by.
    names = {cwd: name for cwd, home in found.items() if (name := _worktree_project(home))}
    checkouts = {home for cwd, home in found.items() if cwd not in names}
    for cwd, name in names.items():
        namesakes = [checkout for checkout in checkouts if checkout.endswith("/" + name)]
        found[cwd] = _nearest(namesakes, found[cwd]) or found[cwd]
    return found


def home_in_report(cwd: str, homes: dict[str, str]) -> str:
    """A worktree may be named like `feature/tides`, so its last part is no subfolder unless the project has one."""
    folder, home = paths.portable(cwd), homes[cwd]
    if _WORKTREES_OF_A_HOME.match(folder):  # they may be of any project
        return folder if home == paths.in_main_checkout(folder) else home
    parent = folder.rpartition("/")[0]
    project = paths.in_main_checkout(parent)
    parent_is_a_worktree = project != parent and parent.startswith(project)
    return project if parent_is_a_worktree and home not in map(paths.portable, homes) else home


def _worktree_project(path: str) -> str:
    """The project's name, if the path lies in a folder where some tool keeps the worktrees of all projects."""
    by_project = _WORKTREES_BY_PROJECT.search(path)
    return paths.home_worktree_project(path) or (by_project[1] if by_project else "")


def _nearest(checkouts: list[str], path: str) -> str:
    """The checkout that shares the most folders with the path; empty if several share as many."""
    shared = {
        checkout: sum(paths.is_within(path, str(folder)) for folder in PurePosixPath(checkout).parents)
        for checkout in checkouts
    }
    nearest = [checkout for checkout in checkouts if shared[checkout] == max(shared.values())]
    return nearest[0] if len(nearest) == 1 else ""


def resolve(given: str, caller: Caller) -> set[str]:
    """The spellings of a path that the caller gave."""
    path = paths.portable(os.path.expanduser(given))
    if not (path.startswith("/") or path[1:2] == ":"):
        path = os.path.join(caller.cwd, path)
    real = os.path.realpath(path) if "\0" not in path and os.path.isabs(path) else path
    return {main_checkout(os.path.normpath(form)) for form in (path, real)}


def matching(snapshot: Snapshot, project: str, caller: Caller) -> list[str]:
    """The recorded folders that a path or a name stands for."""
    given = paths.portable(project.strip())
    anchored = given.startswith(("/", "~", "./", "../")) or given in (".", "..") or given[1:2] == ":"
    folders = resolve(given, caller) if anchored or "/" in given else set()

    def fits(place: str) -> bool:
        has_the_name = not anchored and f"/{given}/".casefold() in f"{place}/".casefold()
        return has_the_name or any(paths.is_within(place, folder) for folder in folders)

    return [cwd for cwd, home in homes(snapshot).items() if fits(home) or fits(paths.portable(cwd))]
