"""Keeping the daemon small. glibc keeps what was freed, in a heap for each thread."""

import os
import sys
from contextlib import suppress

_M_ARENA_MAX = -8
_LARGE_BYTES = 150 << 20


def share_one_heap() -> None:
    """What one thread freed can then serve the next. They seldom contend, since Python runs one at a time."""
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_ARENA_MAX, 1)


def is_large() -> bool:
    """Below this, giving memory back would only slow the next query."""
    if sys.platform == "linux":
        with suppress(OSError), open("/proc/self/statm") as pages:
            return int(pages.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") > _LARGE_BYTES
    return False
