"""Who holds an index: the daemon's lock, and what it notes of itself. Standard library only.

A home can be shared between hosts and containers, and the lock with it. A PID from there means nothing here.
"""

import json
import os
import socket
import sys
from contextlib import suppress
from typing import NamedTuple

from agent_history_core import locations
from agent_history_core.system import timeouts
from agent_history_core.system.files import is_locked, write_private
from agent_history_core.system.processes import has_open

LOCK = "daemon.lock"


class Holder(NamedTuple):
    """The daemon that holds an index's lock."""

    pid: int
    host: str  # empty if it noted none, as 0.1.0 does
    is_here: bool  # the process with that PID is known to be it, so it may be signalled

    @property
    def is_on_another_host(self) -> bool:
        return not self.is_here and self.host != socket.gethostname()

    def whereabouts(self) -> str:
        """For one that is not here."""
        if not self.host:
            return "on another host or in another container"
        return f"on another host ({self.host})" if self.is_on_another_host else "outside this sandbox or container"


def pid_path(index: str) -> str:
    return locations.runtime_path(index, "daemon.pid")


def _host_path(index: str) -> str:
    return locations.runtime_path(index, "daemon.host")


def sign(index: str) -> None:
    """Note this process as the holder. The PID file holds the bare number, which is what every release reads."""
    write_private(_host_path(index), json.dumps({"pid": os.getpid(), "host": socket.gethostname()}).encode())
    write_private(pid_path(index), str(os.getpid()).encode())


def unsign(index: str) -> None:
    for path in (pid_path(index), _host_path(index)):
        with suppress(OSError):
            os.remove(path)


def is_held(index: str) -> bool:
    path = locations.runtime_path(index, LOCK)
    try:
        return os.path.exists(path) and is_locked(path)
    except OSError:
        return _is_locked_for_readers(path)


def _is_locked_for_readers(path: str) -> bool:
    """For a caller that may not write, as in an agent's sandbox."""
    if sys.platform != "win32":
        import fcntl

        try:
            with open(path, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False


def find(index: str) -> Holder | None:
    """None if no daemon runs, or if it has not signed yet. The files are trusted only while the lock is held."""
    try:
        with open(pid_path(index), encoding="ascii") as file:
            pid = int(file.read())
    except (OSError, ValueError):
        return None
    if pid < 1 or not is_held(index):
        return None
    host = _noted_host(index, pid)
    is_here = has_open(pid, locations.runtime_path(index, LOCK), timeouts.GREETING)
    return Holder(pid, host, host == socket.gethostname() if is_here is None else is_here)


def _noted_host(index: str, pid: int) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError), open(_host_path(index), "rb") as file:
        noted = json.load(file)
        if noted["pid"] == pid:  # otherwise an earlier daemon left it
            return str(noted["host"])
    return ""
