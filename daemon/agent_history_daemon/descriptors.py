"""Sharing out file descriptors, so that callers never leave the index without any."""

import sys
from contextlib import suppress

from agent_history_core.system import limits

_FOR_THE_DAEMON = 80  # the index, its locks, the log, the watcher, the workers, and callers that are being turned away
_FOR_A_CALLER = 12  # its socket, three for its event loop, and two for each of four calls that read the index
_WANTED = 4096
_FEWEST_CALLERS = 2


def raise_limit() -> None:
    """launchd starts a program with a soft limit of 256, which any process may raise up to its hard limit."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _WANTED:  # no limit is -1 on some systems
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < _WANTED else _WANTED, hard))


def most_callers() -> int:
    """How many can be served at once under this process's limit."""
    if sys.platform != "win32":
        import resource

        soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        if soft >= 0:
            return max(_FEWEST_CALLERS, min(limits.CONNECTIONS, (soft - _FOR_THE_DAEMON) // _FOR_A_CALLER))
    return limits.CONNECTIONS
