"""Where a recorded folder lies in its project's main checkout.

This is the one notion of a project: `exclude`, the project filter and the reports all start from it.
"""

import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import PurePosixPath

from agent_history_core.extract import paths
from agent_history_core.sources.formats.decoding import open_regular
from agent_history_core.system.guarded_folders import is_in_reach, real_path

# `worktrees/PROJECT/NAME`, as terminals and editors lay them out. It captures the project.
_WORKTREES_BY_PROJECT = re.compile(r"/(?:worktrees|conductor/workspaces)/([^/]+)/[^/]")
# A worktree's own folder inside the repository's. It captures the main checkout, or else a bare repository.
_WORKTREE_RECORD = re.compile(r"(.+?)(?:/\.git|/\.bare)?/worktrees/[^/]+")
_WILDCARD = re.compile(r"[*?]")
_DRIVE_MOUNT = re.compile(r"/(?:mnt/|cygdrive/)?([a-zA-Z])(?=/)")  # a Windows drive in WSL, Cygwin or Git Bash


def _minute() -> int:
    """What the disk said is kept no longer than this stays the same."""
    return int(time.monotonic() // 60)


def main_checkout(path: str) -> str:
    """The same place in the repository's main checkout, as far as the path and the disk show it."""
    minute, path = _minute(), paths.in_main_checkout(path)
    for place in _spellings(path, minute):  # a link may lead into a worktree
        if (home := _main_checkout(place, minute)) != place:
            return home
    return path


def look_at_the_disk_again() -> None:
    """A worktree's folder may have been made, or put to other use, a moment ago."""
    for remembered in (_main_checkout, _checkout_of_worktree, _spellings, _matches):
        remembered.cache_clear()


@lru_cache(maxsize=8192)
def _main_checkout(path: str, minute: int) -> str:
    """A worktree elsewhere is known by its `.git` file, which is read for that."""
    folder = path
    while is_in_reach(folder) and (parent := os.path.dirname(folder)) != folder:
        if checkout := _checkout_of_worktree(folder, minute):
            return checkout + path[len(folder) :]
        folder = parent  # a submodule or a nested repository goes with the checkout that holds it
    return path


@lru_cache(maxsize=1024)  # most recorded folders lie below the same few
def _checkout_of_worktree(folder: str, minute: int) -> str:
    """Empty if the folder is not the top of a worktree."""
    pointer = _pointer(os.path.join(folder, ".git"))
    record = pointer and _WORKTREE_RECORD.fullmatch(paths.portable(os.path.normpath(os.path.join(folder, pointer))))
    return record[1] if record else ""


def _pointer(marker: str) -> str:
    try:
        with open_regular(marker) as file:
            return file.read(4096).decode(errors="replace").removeprefix("gitdir:").strip()
    except (OSError, ValueError):
        return ""


def spellings(folder: str) -> tuple[str, ...]:
    """A folder as it was recorded, without links, and as Windows names it."""
    return _spellings(paths.portable(folder), _minute())


@lru_cache(maxsize=8192)
def _spellings(folder: str, minute: int) -> tuple[str, ...]:
    found = [folder, paths.portable(real_path(folder))]
    if mount := _DRIVE_MOUNT.match(folder):
        found.append(f"{mount[1].upper()}:{folder[mount.end() :]}")
    return tuple(dict.fromkeys(found))


def places_of(pattern: str) -> set[str]:
    """A pattern's spellings, and where the links lead that its wildcards match."""
    return {*spellings(pattern), *_matches(pattern, _minute())}


@lru_cache(maxsize=256)
def _matches(pattern: str, minute: int) -> list[str]:
    folder, _, name = pattern.rpartition("/")  # only that one is listed, so no wildcard leads into a guarded folder
    if not is_in_reach(pattern) or _WILDCARD.search(folder) or not _WILDCARD.search(name):
        return []
    from glob import glob

    return [paths.portable(real_path(found)) for found in glob(pattern) if os.path.islink(found)]


def worktree_project(path: str) -> str:
    """The project's name, if the path lies in a folder where some tool keeps the worktrees of all projects."""
    by_project = _WORKTREES_BY_PROJECT.search(path)
    return paths.home_worktree_project(path) or (by_project[1] if by_project else "")


class Checkouts:
    """Adds to `main_checkout` what a history knows: the worktrees that it once saw on disk, and its other folders."""

    def __init__(self, remembered: Mapping[str, str], recorded: Callable[[], Iterable[str]]) -> None:
        self._remembered, self._recorded = remembered, recorded
        self._seen_at: dict[str, str] = {}
        self._namesakes: dict[str, dict[str, list[str]]] = {}

    def home(self, folder: str) -> str:
        """Of a worktree that is gone, or on another machine, only its project's name may be left to go by."""
        home = self._seen(folder)
        if name := worktree_project(home):
            return _nearest(self._named(name), home) or home
        return home

    def _seen(self, folder: str) -> str:
        if folder not in self._seen_at:
            home = main_checkout(folder)
            is_on_disk = home != paths.in_main_checkout(folder)
            self._seen_at[folder] = home if is_on_disk else self._remembered.get(folder, home)
        return self._seen_at[folder]

    def _named(self, name: str) -> dict[str, list[str]]:
        """The checkouts with a name, under each of the folders above them with its last slash, and under none."""
        if name not in self._namesakes:
            ending, below = f"/{name}".lower(), defaultdict(list)
            for checkout in self._checkouts:
                if checkout.lower().endswith(ending):
                    below[""].append(checkout)
                    for folder in PurePosixPath(checkout).parents:
                        below[paths.comparable(str(folder)).rstrip("/") + "/"].append(checkout)
            self._namesakes[name] = dict(below)
        return self._namesakes[name]

    @cached_property
    def _checkouts(self) -> list[str]:
        homes = sorted(map(self._seen, self._recorded()))
        return list({paths.comparable(home): home for home in homes if not worktree_project(home)}.values())


def _nearest(checkouts_below: dict[str, list[str]], path: str) -> str:
    """The checkout that shares the most folders with the path; empty if several share as many."""
    above = accumulate((f"{part}/" for part in paths.comparable(path).split("/")), initial="")
    shared = Counter(checkout for folder in above for checkout in checkouts_below.get(folder, ()))
    most = max(shared.values(), default=0)
    nearest = [checkout for checkout, folders in shared.items() if folders == most]
    return nearest[0] if len(nearest) == 1 else ""
