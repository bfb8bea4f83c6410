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
from agent_history_core.system.processes import NO_WINDOW, module_command
from agent_history_core.transport import holder, protocol

MODULE = "agent_history_daemon"
LOCK = holder.LOCK
pid_path = holder.pid_path
is_running = holder.is_held


class ElsewhereError(HistoryError):
    """The daemon that holds the index cannot be reached or signalled from here."""

    def __init__(self, index: str, daemon: holder.Holder) -> None:
        super().__init__(
            f"a daemon {daemon.whereabouts()} holds {index}; queries from here are answered inline, "
            "and `agent-history daemon stop` must be run there"
        )


def recorded_pid(index: str) -> int | None:
    """The daemon's PID, on whichever host it runs."""
    daemon = holder.find(index)
    return daemon.pid if daemon else None


def require_here(index: str) -> holder.Holder | None:
    """The daemon, if one runs. Raises ElsewhereError unless it is a process that can be seen from here."""
    daemon = holder.find(index)
    if daemon and not daemon.is_here:
        raise ElsewhereError(index, daemon)
    return daemon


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
    patience = time.monotonic() + timeouts.STOP_BY_ASKING  # a daemon that has just begun has not signed yet
    while not isinstance(pid := ask(index).get("pid"), int):
        if not is_running(index):
            if child is None:
                child = _spawn(index, errors)
            elif child.poll() is not None:
                with open(errors, encoding="utf-8", errors="replace") as file:
                    raise HistoryError("the daemon did not start: " + file.read().strip().rpartition("\n")[2])
        elif time.monotonic() > patience and (child is None or child.poll() is not None):
            require_here(index)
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
    """Returns once the daemon has ended; False if none was running. Raises ElsewhereError."""
    if not is_running(index):
        return False
    deadline = time.monotonic() + timeouts.DAEMON_STOP
    asked, patience = False, time.monotonic() + timeouts.STOP_BY_ASKING
    while is_running(index):
        asked = asked or bool(ask(index, "stop"))
        if not asked and time.monotonic() > patience and (daemon := require_here(index)):
            with suppress(ProcessLookupError):  # it is suspended or hung
                os.kill(daemon.pid, signal.SIGTERM)
                if sys.platform != "win32":
                    os.kill(daemon.pid, signal.SIGCONT)
            asked = True
        if time.monotonic() > deadline:
            raise HistoryError(
                f"the daemon (pid {recorded_pid(index)}) did not stop within {timeouts.DAEMON_STOP:.0f} seconds"
            )
        time.sleep(0.02)
    return True
