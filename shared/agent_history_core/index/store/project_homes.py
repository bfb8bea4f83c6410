"""Finding the homes of an agent that keeps its history in each project, and has no list of them.

They are looked for in the projects that are known already, and below the roots that are listed. Nothing else is walked.
"""

import os
import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from agent_history_core.index.policy import Policy
from agent_history_core.index.store import homes
from agent_history_core.locations import Place, Root, roots_at
from agent_history_core.sources import SPECS
from agent_history_core.sources.formats.files import is_below
from agent_history_core.system.guarded_folders import is_in_reach

_DEPTH = 4  # of a project below a listed root
_MOST_FOLDERS = 20_000  # in the walk of one root
_NO_PROJECTS = frozenset({"node_modules", "venv", "site-packages", "Library", "AppData"})


class Found(NamedTuple):
    """The projects that are homes, by what led to them."""

    known: frozenset[Place] = frozenset()
    listed: frozenset[Place] = frozenset()


class ProjectHomes:
    """Owns what is known of the projects. Any thread may use it: each attribute is replaced whole."""

    def __init__(self) -> None:
        self.found = Found()
        self.cost = 0.0  # of the last look at the disk, in processor seconds
        self._projects: frozenset[str] = frozenset()  # where the other agents have worked
        self._visited: frozenset[str] = frozenset()  # where callers have asked from
        self._indexed: frozenset[Root] = frozenset()
        self._read_before: frozenset[Root] = frozenset()  # those of them that no listed root alone led to

    def visit(self, folder: str) -> None:
        """Note a caller's folder. A new one is worth a look, whatever the last one cost."""
        if folder not in self._visited:
            self._visited, self.cost = self._visited | {folder}, 0.0

    def learn(self, db: sqlite3.Connection) -> bool:
        """Take the projects from the index. True if there are new ones."""
        names = list(_project_files())
        marks = ", ".join("?" * len(names))
        rows = db.execute(f"SELECT DISTINCT project FROM sessions WHERE source NOT IN ({marks})", names)
        before, self._projects = self._projects, frozenset(project for (project,) in rows)
        return not self._projects <= before

    def recall(self, db: sqlite3.Connection) -> None:
        """A home stays one while the index has something from it, so that a deletion there is noticed."""
        origins = homes.origins(db)
        self._indexed = frozenset(root for root in origins if root[0] in _project_files())
        self._read_before = frozenset(root for root in self._indexed if origins[root].caller_paths)

    def look(self, listed: Iterable[Place], policy: Policy) -> bool:
        """Look at the disk. True if that changed what is found."""
        began, before = time.thread_time(), self.found
        files = {agent: name for agent, name in _project_files().items() if agent not in policy.unread}
        tops = roots_at([place for place in listed if place[0] in files])
        known = {(agent, folder) for agent, name in files.items() for folder in self._known_with(name)}
        walked = {(agent, folder) for agent, top in tops for folder in _listed_with(top, files[agent])}
        excluded = {root for root in known | walked if policy.omissions.excludes(root[1])}
        walked_before = {
            root for root in self._indexed for agent, top in tops if root[0] == agent and is_below(root[1], [top])
        }
        self.found = Found(self._read_before | (known - excluded), frozenset(walked_before | (walked - excluded)))
        self.cost = time.thread_time() - began
        return self.found != before

    def _known_with(self, name: str) -> Iterator[str]:
        """A session may have begun in a subfolder, while the file lies at the top of the repository."""
        projects, above = _in_reach_and_above(self._projects, self._visited)
        yield from (folder for folder in projects if _has(folder, name))
        yield from (folder for folder in above if _has(folder, name) and _has(folder, ".git"))


def _project_files() -> dict[str, str]:
    return {spec.name: spec.project_file for spec in SPECS.values() if spec.project_file}


def _has(folder: str, name: str) -> bool:
    try:
        return os.access(f"{folder}{os.sep}{name}", os.F_OK)
    except ValueError:  # a recorded path that this system cannot spell
        return False


@lru_cache(maxsize=1)  # each query looks, and there is seldom a new project
def _in_reach_and_above(projects: frozenset[str], visited: frozenset[str]) -> tuple[set[str], set[str]]:
    in_reach = set(filter(is_in_reach, projects | visited))
    return in_reach, _above(in_reach)


def _above(folders: set[str]) -> set[str]:
    found: set[str] = set()
    for folder in folders:
        while (folder := os.path.dirname(folder)) not in found:
            found.add(folder)
    return found - folders


def _listed_with(top: str, name: str) -> Iterator[str]:
    """The nearest first. It enters no hidden folder, no link, and no repository but the root itself."""
    waiting = deque([(top, 0)])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        folder, depth = waiting.popleft()
        if _has(folder, name):
            yield folder
        if depth == 0 or (depth < _DEPTH and not _has(folder, ".git")):
            waiting += ((child, depth + 1) for child in _subfolders(folder))


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            plain = (entry for entry in entries if entry.name[0] != "." and entry.name not in _NO_PROJECTS)
            return sorted(entry.path for entry in plain if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []
