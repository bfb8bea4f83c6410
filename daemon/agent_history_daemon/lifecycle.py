"""The daemon's life: one instance, readiness, a clean stop, and a restart into a newer release."""

import gc
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from agent_history_core import locations, transport
from agent_history_core.engine import Engine
from agent_history_core.errors import BusyError, HistoryError, NewerIndexError
from agent_history_core.frontends.hook.recall import Recall
from agent_history_core.index.refresh.refresher import Refresher
from agent_history_core.index.store.store import Store
from agent_history_core.system import timeouts
from agent_history_core.system.processes import module_command
from agent_history_core.transport import holder, protocol
from agent_history_daemon import control, descriptors, log, memory
from agent_history_daemon.listener import Host
from agent_history_daemon.log import LOG
from agent_history_daemon.preparation import prepare_briefings
from agent_history_daemon.scheduler import Scheduler
from agent_history_daemon.warming import warm_up

_RESTARTED = "AGENT_HISTORY_RESTARTED_FROM"


def run(index: str) -> None:
    """Serve until told to stop."""
    os.umask(0o077)
    descriptors.raise_limit()
    memory.share_one_heap()
    store = Store(index, locations.caller_places(), locations.config_path())
    try:
        lock = store.database.lock(holder.LOCK, timeouts.DAEMON_LOCK)
    except BusyError:
        control.require_here(index)
        raise HistoryError(f"a daemon is already running for {index}") from None
    except OSError as error:
        raise HistoryError(f"cannot use {index}.d: {error.strerror}") from error
    with lock:
        holder.sign(index)
        log.start(index)
        restart = _Daemon(store).serve()
        holder.unsign(index)
    if restart:
        os.environ.update({_RESTARTED: protocol.VERSION, locations.INDEX_VARIABLE: index})
        command = module_command(control.MODULE)
        os.execv(command[0], [f'"{part}"' for part in command] if sys.platform == "win32" else command)


class _Daemon:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ended = threading.Event()
        self._restart = False

    def serve(self) -> bool:
        """Returns whether to start again."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: threading.Thread(target=self._ended.set).start())
        refresher = Refresher(self._store)
        scheduler = Scheduler(refresher, self._check_version)
        recall = Recall(self._store, scheduler.glance)
        engine = Engine(refresher, scheduler)
        host = Host(engine, recall, self._ended.set, self._outdated, self._failed)
        listener = transport.listen(self._store.database.path)
        gc.freeze()  # the SDK's many objects need not be traversed again
        gc.set_threshold(20_000)
        threading.Thread(target=scheduler.run, daemon=True, name="scheduler").start()
        threading.Thread(target=host.run, args=(listener,), daemon=True, name="listener").start()
        preparation = (recall, self._store.database.path, self._ended, self._failed)
        threading.Thread(target=prepare_briefings, args=preparation, daemon=True, name="briefings").start()
        threading.Thread(target=warm_up, args=(engine, self._failed), daemon=True, name="warming").start()
        LOG.info("version %s is listening, pid %d", protocol.VERSION, os.getpid())
        _notify("READY=1")
        while not self._ended.wait(1):  # a signal that another thread took is handled only once this one runs
            pass
        _notify("RELOADING=1" if self._restart else "STOPPING=1")
        listener.close()
        scheduler.stop()
        stopping = threading.Thread(target=refresher.cancel, daemon=True)
        stopping.start()
        stopping.join(timeouts.LAST_BATCH)
        time.sleep(0.02)
        self._store.database.close()
        LOG.info("restarting into the installed release" if self._restart else "stopped")
        return self._restart

    def _outdated(self) -> None:
        """Start again, but only once: if that brings no newer code, callers stay inline."""
        if os.environ.get(_RESTARTED) != protocol.VERSION and not self._ended.is_set():
            self._restart = True
            self._ended.set()

    def _check_version(self, error: Exception) -> None:
        if isinstance(error, NewerIndexError):
            self._outdated()

    def _failed(self, error: Exception) -> None:
        self._check_version(error)
        if not isinstance(error, HistoryError):
            LOG.error("%s", log.describe(error))


def _notify(state: str) -> None:
    """systemd's readiness protocol."""
    address = os.environ.get("NOTIFY_SOCKET")
    if sys.platform != "win32" and address:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify:
            notify.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)
