"""Telling from a file's metadata that it has changed."""

import os
from typing import NamedTuple


class Stamp(NamedTuple):
    """What `stat` says of a file. A write changes at least one of these."""

    size: int
    mtime: int
    ctime: int  # catches a rewrite that puts the old mtime back
    inode: int


def stamp(status: os.stat_result) -> Stamp:
    if os.name == "nt":  # its ctime is the creation time, and a listing's numbers differ from an open file's
        return Stamp(status.st_size, status.st_mtime_ns, 0, status.st_ino & (1 << 63) - 1)
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def stamp_of(path: str) -> Stamp | None:
    """None if there is no such file, or it cannot be examined."""
    try:
        return stamp(os.stat(path))
    except OSError:
        return None


def signature(found: Stamp | None) -> str:
    """A stamp as text, to serve as a revision."""
    return f"{found.size} {found.mtime} {found.ctime} {found.inode}" if found else ""
