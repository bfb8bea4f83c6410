"""Starting and stopping the daemon from outside. Its lock, not its PID file, says whether it runs."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from agent_history_core import locations
from agent_history_core.errors import HistoryError
from agent_history_core.system import timeouts
from agent_history_core.system.files import is_locked
from agent_history_core.system.processes import NO_WINDOW, module_command
from agent_history_core.transport import protocol

MODULE = "agent_history_daemon"
LOCK = "daemon.lock"


def pid_path(index: str) -> str:
    return locations.runtime_path(index, "daemon.pid")


def is_running(index: str) -> bool:
    return is_locked(locations.runtime_path(index, LOCK))


def recorded_pid(index: str) -> int | None:
    """The daemon's PID. The file is trusted only while the lock is held."""
    try:
        with open(pid_path(index), encoding="ascii") as file:
            pid = int(file.read())
    except (OSError, ValueError):
        return None
    return pid if pid > 1 and is_running(index) else None


def ask(index: str, kind: str = "cli") -> dict[str, object]:
    """The daemon's answer to a greeting; empty if there is none."""
    found = protocol.greet(index, kind)
    if not found:
        return {}
    found[0].close()
    return found[1]


def start(index: str) -> tuple[int, bool]:
    """Returns once the daemon listens: its PID, and whether this call started it."""
    child, errors = None, locations.runtime_path(index, "daemon.err")
    deadline = time.monotonic() + (timeouts.DAEMON_STOP if is_running(index) else timeouts.DAEMON_START)
    while not isinstance(pid := ask(index).get("pid"), int):
        if not is_running(index):
            if child is None:
                child = _spawn(index, errors)
            elif child.poll() is not None:
                with open(errors, encoding="utf-8", errors="replace") as file:
                    raise HistoryError("the daemon did not start: " + file.read().strip().rpartition("\n")[2])
        if time.monotonic() > deadline:
            raise HistoryError("a daemon holds the lock but does not answer; run `agent-history daemon stop`")
        time.sleep(0.05)
    return pid, child is not None


def _spawn(index: str, errors: str) -> "subprocess.Popen[bytes]":
    try:
        locations.make_runtime_folder(index)
        with open(errors, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            return subprocess.Popen(
                module_command(MODULE),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=file,
                cwd=os.path.abspath(os.sep),
                env={**os.environ, **locations.absolute_variables(), locations.INDEX_VARIABLE: index},
                start_new_session=True,
                creationflags=NO_WINDOW | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
    except OSError as error:
        raise HistoryError(f"cannot start the daemon: {error.strerror}: {error.filename}") from error


def stop(index: str) -> bool:
    """Returns once the daemon has ended; False if none was running."""
    if not is_running(index):
        return False
    deadline = time.monotonic() + timeouts.DAEMON_STOP
    asked, patience = False, time.monotonic() + timeouts.STOP_BY_ASKING
    while is_running(index):
        asked = asked or bool(ask(index, "stop"))
        if not asked and time.monotonic() > patience and (pid := recorded_pid(index)):
            with suppress(ProcessLookupError):  # it is suspended or hung
                os.kill(pid, signal.SIGTERM)
                if sys.platform != "win32":
                    os.kill(pid, signal.SIGCONT)
            asked = True
        if time.monotonic() > deadline:
            raise HistoryError(
                f"the daemon (pid {recorded_pid(index)}) did not stop within {timeouts.DAEMON_STOP:.0f} seconds"
            )
        time.sleep(0.02)
    return True
