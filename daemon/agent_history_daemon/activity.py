"""Polling the files and folders that changed last, for the events that come late or never."""

import heapq
import os

from agent_history_core.index.scan import Stamp, stamp

_FILES = 48
_FOLDERS = 48


def _stamp(path: str) -> Stamp | None:
    try:
        return stamp(os.stat(path))
    except OSError:
        return None


def _names(folder: str) -> set[str]:
    try:
        return set(os.listdir(folder))
    except OSError:
        return set()


class Activity:
    def __init__(self) -> None:
        self._files: dict[str, Stamp] = {}
        self._side_files: dict[str, Stamp | None] = {}  # they lie outside the watched folders
        self._folders: dict[str, tuple[Stamp | None, set[str]]] = {}

    def note(self, seen: dict[str, Stamp], tops: list[str], side_files: list[str]) -> None:
        """Take in the files that a scan saw, and keep the latest, with the folders that lead to them."""
        merged = {**self._files, **seen}
        self._files = {
            path: merged[path] for path in heapq.nlargest(_FILES, merged, key=lambda path: merged[path].mtime)
        }
        self._side_files = {path: self._side_files.get(path) for path in side_files}
        wanted = dict.fromkeys(tops)
        for path in self._files:
            while (
                len(wanted) < _FOLDERS
                and (path := os.path.dirname(path)) not in wanted
                and path.startswith(tuple(tops))
            ):
                wanted[path] = None
        self._folders = {path: self._folders.get(path) or (_stamp(path), _names(path)) for path in wanted}

    def changes(self) -> set[str]:
        changed = set()
        for path, known in list(self._files.items()):
            if (now := _stamp(path)) != known:
                changed.add(path)
                if now is None:
                    del self._files[path]
        for path, last in self._side_files.items():
            self._side_files[path] = now = _stamp(path)
            changed.update([path] * (now != last))
        for folder, (listed, names) in self._folders.items():
            if (now := _stamp(folder)) != listed:
                self._folders[folder] = (now, current := _names(folder))
                changed.update(os.path.join(folder, name) for name in names ^ current)
        return changed
