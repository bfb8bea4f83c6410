"""Deciding when to look where: at hinted paths, at active files, and now and then everywhere."""

import os
import sys
import threading
import time
from collections.abc import Callable

from agent_history_core import __version__, locations
from agent_history_core.errors import BusyError, CorruptError, HistoryError
from agent_history_core.extract import terms
from agent_history_core.index.refresh.refresher import Refresher
from agent_history_core.index.scan import title_files
from agent_history_core.queries.status.types import DaemonState, Problem, StatusResult
from agent_history_core.system.processes import return_memory
from agent_history_daemon import log
from agent_history_daemon.activity import Activity
from agent_history_daemon.log import LOG
from agent_history_daemon.watcher import Watcher

_TICK_SECONDS = 2.0
_SETTLE_SECONDS = 0.15  # gathers a burst of events; a query does not wait for it
_IDLE_SECONDS = 3  # then the index is closed, so that another process may set it aside
_MOST_HINTS = 1000  # past this, a sweep is cheaper
_SWEEP_SECONDS = 4
_SWEEP_SHARE = 1 / 800  # of a core that sweeps may use
_SWEEP_SHARE_POLLING = 1 / 50
_CHEAP_SWEEP_SECONDS = 0.025
_LONGEST_PAUSE = 60


class Scheduler:
    def __init__(self, refresher: Refresher, on_error: Callable[[Exception], None]) -> None:
        self._refresher, self._store, self._on_error = refresher, refresher.store, on_error
        self._watcher, self._activity = Watcher(self._hint), Activity()
        self._hints: set[str] = set()
        self._hints_lock = threading.Lock()
        self._looking = threading.Lock()
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._swept = self._sweep_cost = 0.0
        self._sweep_needed = True
        self._revision = 0
        self._failure = ""

    def run(self) -> None:
        pause = _TICK_SECONDS
        while not self._stopped.is_set():
            try:
                self._tick()
                self._failure, pause = "", _TICK_SECONDS
                if self._wake.wait(_TICK_SECONDS):
                    self._stopped.wait(_SETTLE_SECONDS)
                self._wake.clear()
            except Exception as error:
                if (described := log.describe(error)) != self._failure:
                    LOG.error("%s", described)
                self._failure = described
                self._on_error(error)
                self._stopped.wait(pause)
                pause = min(2 * pause, 4 if isinstance(error, BusyError) else _LONGEST_PAUSE)
            if self._store.database.close(_IDLE_SECONDS):
                terms.release_memory()
                return_memory()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()
        self._watcher.stop()

    def catch_up(self) -> None:
        """Before a query: take in everything that is known, or cheap to find out, to have changed."""
        age = time.monotonic() - self._swept
        muted = sys.platform != "linux" and age > max(1.0, 10 * self._sweep_cost)
        cheap = self._sweep_cost < _CHEAP_SWEEP_SECONDS and age > 2
        replaced = self._refresher.identity != self._refresher.current_identity()
        self._look(sweep=bool(self._watcher.trouble) or muted or cheap or replaced)

    def describe(self, status: StatusResult) -> None:
        trouble = self._watcher.trouble
        status.mode = "daemon"
        status.daemon = DaemonState(True, os.getpid(), "polling" if trouble else "events", __version__)
        if trouble:
            advice = "Nothing is missed, but queries are slower. On Linux, raise the fs.inotify limits."
            status.problems.append(Problem("polling", f"file events are off ({trouble}), so the daemon polls", advice))
        if self._failure:
            status.problems.append(Problem("indexing", self._failure, "The daemon tries again by itself."))

    def _hint(self, path: str) -> None:
        with self._hints_lock:
            if len(self._hints) < _MOST_HINTS:
                self._hints.add(path)
            else:
                self._sweep_needed = True
        self._wake.set()

    def _folders(self) -> list[str]:
        return [folder for root in self._store.roots for folder in locations.transcript_folders(root)]

    def _tick(self) -> None:
        self._store.reload()
        missed = self._watcher.follow(self._folders())
        share = _SWEEP_SHARE_POLLING if self._watcher.trouble else _SWEEP_SHARE
        due = time.monotonic() - self._swept > max(_SWEEP_SECONDS, self._sweep_cost / share)
        try:
            self._look(sweep=missed or due)
            self._refresher.wait(0)
        except CorruptError:
            LOG.error("the index is damaged; setting it aside")
            self._refresher.recover()
            self._sweep_needed = True
        except HistoryError:
            self._sweep_needed = True
            raise

    def _look(self, sweep: bool) -> None:
        if not self._looking.acquire(timeout=2.5):
            raise BusyError("the index is being updated")
        try:
            self._store.reload()
            changed = self._activity.changes()
            with self._hints_lock:
                hints, self._hints = self._hints | changed, set()
                sweep |= self._sweep_needed or self._revision != self._store.revision or len(hints) > _MOST_HINTS
                self._sweep_needed, self._revision = False, self._store.revision
            if sweep or hints:
                self._update(None if sweep else hints)
        except BaseException:
            self._sweep_needed = True
            raise
        finally:
            self._looking.release()

    def _update(self, hints: set[str] | None) -> None:
        began = time.monotonic()
        plan = self._refresher.update(hints)
        self._activity.note(
            plan.seen, self._folders(), [path for root in self._store.roots for path in title_files(root)]
        )
        if hints is None:
            self._swept, self._sweep_cost = began, plan.cost
            if plan.changed or plan.removed:
                LOG.info(
                    "sweep: %d files, %d changed, %d removed", len(plan.seen), len(plan.changed), len(plan.removed)
                )
