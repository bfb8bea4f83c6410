"""Finding the history files on disk. Nothing is opened here."""

import os
import stat
from typing import NamedTuple

from agent_history_core import locations
from agent_history_core.locations import Root
from agent_history_core.sources import SOURCES
from agent_history_core.sources.base import Role


class Stamp(NamedTuple):
    size: int
    mtime: int
    ctime: int  # catches a rewrite that puts the old mtime back
    inode: int


def stamp(status: os.stat_result) -> Stamp:
    if os.name == "nt":  # its ctime is the creation time, and a listing's numbers differ from an open file's
        return Stamp(status.st_size, status.st_mtime_ns, 0, status.st_ino & (1 << 63) - 1)
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def signature(found: Stamp) -> str:
    return f"{found[0]} {found[1]} {found[2]} {found[3]}"


def title_files(root: Root) -> list[str]:
    return [os.path.join(root[1], name) for name in SOURCES[root[0]].title_files]


class Found(NamedTuple):
    path: str
    root: Root
    stamp: Stamp


class Scan:
    """What lies at or below some paths of one root."""

    def __init__(self, root: Root) -> None:
        self.root = root
        self.transcripts: dict[str, Stamp] = {}
        self.title_files: dict[str, Stamp] = {}
        self.unreadable: dict[str, str] = {}  # what the index holds from below these is kept
        self._source = SOURCES[root[0]]
        self._visited: set[tuple[int, int]] = set()

    def everything(self) -> list[str]:
        """The paths that make up the whole root."""
        return locations.transcript_folders(self.root) + title_files(self.root)

    def add(self, path: str) -> None:
        folders = [path]
        links: list[str] = []
        if not os.path.isdir(path):
            folders.pop()
            self._file(path, self._source.role(*os.path.split(path)), os.path.islink(path))
        while folders or links:  # links go last, so a folder is known by its own name where it has one
            folder = folders.pop() if folders else links.pop(links.index(min(links)))
            try:
                self._list(folder, folders, links)
            except (FileNotFoundError, NotADirectoryError):
                pass
            except OSError as error:
                self.unreadable[folder] = error.strerror or "it cannot be listed"

    def _list(self, folder: str, folders: list[str], links: list[str]) -> None:
        status = os.stat(folder)
        if status.st_ino and (status.st_dev, status.st_ino) in self._visited:
            return
        self._visited.add((status.st_dev, status.st_ino))
        role = self._source.role
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif not entry.is_symlink():
                    self._file(entry.path, role(folder, entry.name), False)
                elif not os.path.isdir(entry.path):
                    self._file(entry.path, role(folder, entry.name), True)
                elif not (os.path.realpath(folder) + os.sep).startswith(
                    os.path.realpath(entry.path).rstrip(os.sep) + os.sep
                ):
                    links.append(entry.path)

    def _file(self, path: str, role: Role | None, is_link: bool) -> None:
        if role is None and not is_link:
            return
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            if is_link and role is None:
                self.unreadable[path] = "it links to a folder that is missing"
            return
        except OSError as error:
            self.unreadable[path] = error.strerror or "it cannot be examined"
            return
        if role is None:
            return
        if not stat.S_ISREG(status.st_mode):
            self.unreadable[path] = "not a regular file"
        else:
            (self.transcripts if role is Role.TRANSCRIPT else self.title_files)[path] = stamp(status)
