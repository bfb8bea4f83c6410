"""Where one project ends and the next begins, for whatever must not cross from one to another."""

import os
import re
import sys
from functools import cache, lru_cache
from pathlib import PurePosixPath

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common import projects
from agent_history_core.system.guarded_folders import is_in_reach

_USERS_HOME = re.compile(r"(?:/root|(?:[A-Z]:)?/(?:Users|home)/[^/]+)(?=/|$)")


def user_of(folder: str) -> str:
    """The account in whose home a recorded folder lies, if its path shows one."""
    return paths.file_name(_users_home(folder)).lower()


def _users_home(folder: str) -> str:
    found = _USERS_HOME.match(paths.portable(folder))
    return found[0] if found else ""


class ProjectRoots:
    """Knows each recorded folder's project. A subfolder goes with its repository, and not with a folder of projects."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._homes = projects.homes(snapshot)
        repositories = (self._homes[folder] for folder in snapshot.folders_on_a_branch())
        self._repositories = {paths.comparable(home): home for home in repositories if not _holds_everything(home)}
        self._roots: dict[str, str] = {}
        self._is_a_root_on_disk = cache(_is_a_root_on_disk)  # most folders lie below the same few

    def root_of(self, folder: str) -> str:
        if folder not in self._roots:
            self._roots[folder] = self._root(self._homes.get(folder, folder))
        return self._roots[folder]

    def folders_around(self, caller: Caller) -> list[str]:
        """The recorded folders of the project in which a caller stands."""
        places = {self._homes[caller.cwd]} if caller.cwd in self._homes else projects.resolve(caller.cwd, caller)
        roots = {self._root(place) for place in places}
        found = self._folders_under(roots)
        if found or any(map(_is_a_checkout, roots)):
            return found
        above = [home for home in self._homes.values() if any(paths.is_within(place, home) for place in places)]
        nearest = max(sorted(above), key=len, default="")
        return [] if _holds_everything(nearest) else self._folders_under({nearest})

    def _folders_under(self, roots: set[str]) -> list[str]:
        near = [folder for folder, home in self._homes.items() if any(paths.is_within(home, root) for root in roots)]
        return [folder for folder in near if paths.is_among(self.root_of(folder), roots)]

    def _root(self, place: str) -> str:
        """The nearest checkout on disk; failing that, the outermost folder in which a session saw a branch."""
        upwards = (place, *_folders_above(place))
        on_disk = filter(self._is_a_root_on_disk, upwards)
        recorded = filter(None, (self._repositories.get(paths.comparable(folder)) for folder in reversed(upwards)))
        return next(on_disk, None) or next(recorded, place)


@lru_cache(maxsize=2048)
def _folders_above(place: str) -> tuple[str, ...]:
    return tuple(map(sys.intern, map(str, PurePosixPath(place).parents)))


def _is_a_root_on_disk(folder: str) -> bool:
    return _is_a_checkout(folder) and not _holds_everything(folder)


def _is_a_checkout(folder: str) -> bool:
    return is_in_reach(folder) and os.path.exists(os.path.join(folder, ".git"))


def _holds_everything(folder: str) -> bool:
    is_above_our_home = paths.is_within(paths.portable(os.path.expanduser("~")), folder)
    return not paths.is_absolute(folder) or is_above_our_home or folder == _users_home(folder)
