"""Linux's inotify calls, which the standard library lacks. See inotify(7)."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Iterator
from typing import NamedTuple

assert sys.platform == "linux"

MODIFY, ATTRIB, MOVED_FROM, MOVED_TO = 0x2, 0x4, 0x40, 0x80
CREATE, DELETE, DELETE_SELF, MOVE_SELF = 0x100, 0x200, 0x400, 0x800
UNMOUNT, OVERFLOW, IGNORED = 0x2000, 0x4000, 0x8000
ONLY_FOLDER, IS_FOLDER = 0x1000000, 0x40000000

_HEADER = struct.Struct("iIII")  # the watch, the mask, a cookie and the name's length
_BUFFER_BYTES = 64 << 10
_LONGEST_EVENT = _HEADER.size + 4096
_LIBC = ctypes.CDLL(None, use_errno=True)


class Event(NamedTuple):
    """A change in a watched folder."""

    watch: int
    mask: int
    name: str  # empty if it concerns the folder itself


class Inotify:
    """Owns one inotify descriptor, which never blocks."""

    def __init__(self) -> None:
        self.descriptor = _checked(_LIBC.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))

    def watch(self, folder: str, mask: int) -> int:
        """Links are followed. A folder that is watched already, under any name, keeps its number."""
        return _checked(_LIBC.inotify_add_watch(self.descriptor, os.fsencode(folder), mask | ONLY_FOLDER))

    def events(self) -> Iterator[Event]:
        """At least all that were queued before the call."""
        while True:
            try:
                data = os.read(self.descriptor, _BUFFER_BYTES)
            except BlockingIOError:
                return
            yield from _unpack(data)
            if len(data) < _BUFFER_BYTES - _LONGEST_EVENT:  # that emptied the queue
                return

    def close(self) -> None:
        os.close(self.descriptor)


def _unpack(data: bytes) -> Iterator[Event]:
    end = 0
    while end < len(data):
        watch, mask, _, length = _HEADER.unpack_from(data, end)
        end += _HEADER.size + length
        yield Event(watch, mask, os.fsdecode(data[end - length : end].rstrip(b"\0")))


def _checked(result: int) -> int:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, "inotify watch limit reached" if code == errno.ENOSPC else os.strerror(code))
    return result
