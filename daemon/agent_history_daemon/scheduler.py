"""Deciding when to look where: at hinted paths, at active files, and now and then everywhere."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from agent_history_core import __version__, locations
from agent_history_core.errors import BusyError, CorruptError, HistoryError
from agent_history_core.extract import terms
from agent_history_core.index.refresh import Refresher
from agent_history_core.index.refresh.write_queue import Priority
from agent_history_core.queries.status.types import DaemonState, Problem, StatusResult
from agent_history_core.sources import SOURCES
from agent_history_core.sources.interface import Reach, Watch
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import Deadline
from agent_history_core.system.processes import return_memory
from agent_history_daemon import log, memory
from agent_history_daemon.activity import Activity
from agent_history_daemon.log import LOG
from agent_history_daemon.watcher import Watcher

_TICK_SECONDS = 2.0
_LOOKS_FOR_HOMES = 2  # in each tick
_SETTLE_SECONDS = 0.15  # gathers a burst of events; a query does not wait for it
_IDLE_SECONDS = 3  # then all is let go that the next query does not need
_MOST_HINTS = 1000  # past this, a sweep is cheaper
_SWEEP_SECONDS = 4
_SWEEP_SHARE = 1 / 800  # of a core that sweeps may use
_SWEEP_SHARE_POLLING = 1 / 50
_CHEAP_SWEEP_SECONDS = 0.003  # what a query may spend on what no event tells of, which is little beside its own time
_CHEAP_ON_A_NETWORK_SECONDS = 0.025  # where far more goes untold
_CHEAP_PROJECTS_SECONDS = 0.001  # a look into the projects that costs more than this waits for a sweep or a query
_LONGEST_PAUSE = 60
_LONGEST_PAUSE_WHEN_BUSY = 4


class Scheduler:
    """The daemon's keeper. It owns the watcher and the hints, and has the thread that writes look at them.

    Its own thread only keeps time. All its looking runs as tasks of the write queue, so it needs no lock.
    """

    def __init__(self, refresher: Refresher, on_error: Callable[[Exception], None]) -> None:
        self._refresher, self._store, self._on_error = refresher, refresher.store, on_error
        self._hints: set[str] = set()  # only the thread that writes takes any out
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._watcher, self._activity = Watcher(self._hint, self._wake.set), Activity()
        self._present: list[locations.Root] = []  # the homes at the last look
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
                self._rest()
            except Exception as error:
                self._report(error)
                self._stopped.wait(pause)
                pause = min(2 * pause, _LONGEST_PAUSE_WHEN_BUSY if isinstance(error, BusyError) else _LONGEST_PAUSE)
            if self._store.database.rest(_IDLE_SECONDS):
                terms.release_memory()
                return_memory()
            elif memory.is_large():
                return_memory()

    def _rest(self) -> None:
        """Until the next tick, an event, or a new home, of which no event tells."""
        for _ in range(_LOOKS_FOR_HOMES):
            if self._wake.wait(_TICK_SECONDS / _LOOKS_FOR_HOMES):
                self._stopped.wait(_SETTLE_SECONDS)
                break
            if not set(self._store.present_roots) <= set(self._present):
                break
        self._wake.clear()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()
        self._watcher.stop()

    def catch_up(self) -> None:
        """Before a query: take in every earlier write. Where events cannot vouch for that, a sweep does."""
        affordable = _CHEAP_ON_A_NETWORK_SECONDS if self._watcher.misses_other_machines else _CHEAP_SWEEP_SECONDS
        is_cheap = self._sweep_cost < affordable and time.monotonic() - self._swept > 2
        index_was_replaced = self._refresher.identity != self._refresher.current_identity()
        self._look(sweep=is_cheap or index_was_replaced, for_query=True)

    def glance(self) -> None:
        """Before a hook reads: take in what is known to have changed, and any new home. It waits only for a moment."""
        patience = Deadline(timeouts.HOOK_GLANCE)
        with suppress(HistoryError):  # the hook then reads the index as it is
            self._refresher.writes.run(Priority.LIVE, partial(self._look, sweep=False), timeouts.HOOK_GLANCE, patience)

    def describe(self, status: StatusResult) -> None:
        trouble = self._watcher.trouble
        status.mode = "daemon"
        status.daemon = DaemonState(True, os.getpid(), "polling" if trouble else "events", __version__)
        if trouble:
            advice = "Nothing is missed, but queries are slower. On Linux, raise the fs.inotify limits."
            status.problems.append(Problem("polling", f"file events are off ({trouble}), so the daemon polls", advice))
        if self._failure:
            status.problems.append(Problem("indexing", self._failure, "The daemon tries again by itself."))

    def _report(self, error: Exception) -> None:
        if (described := log.describe(error)) != self._failure:
            LOG.error("%s", described)
        self._failure = described
        self._on_error(error)

    def _hint(self, path: str) -> None:
        if len(self._hints) < _MOST_HINTS:
            self._hints.add(path)
        else:
            self._sweep_needed = True
        self._wake.set()

    def _tick(self) -> None:
        try:
            self._refresher.writes.run(Priority.LIVE, self._look_when_due)
            self._refresher.wait(0)
        except CorruptError:
            LOG.error("the index is damaged; setting it aside")
            self._refresher.recover()
            self._sweep_needed = True
        except HistoryError:
            self._sweep_needed = True
            raise

    # All below runs on the thread that writes, as does `catch_up`.

    def _look_when_due(self) -> None:
        share = _SWEEP_SHARE_POLLING if self._watcher.trouble else _SWEEP_SHARE
        self._look(sweep=time.monotonic() - self._swept > max(_SWEEP_SECONDS, self._sweep_cost / share))

    def _look(self, sweep: bool, for_query: bool = False) -> None:
        self._hints.update(self._activity.changes())  # first, so that the watcher hears of any new link among them
        if for_query and not self._watcher.gather():
            sweep = True
        watches = self._follow_homes(_CHEAP_SWEEP_SECONDS / 2 if for_query else _CHEAP_PROJECTS_SECONDS)
        hints = {self._hints.pop() for _ in range(len(self._hints))}
        if sweep or self._sweep_needed or len(hints) > _MOST_HINTS:
            self._sweep_needed = False
            self._sweep(watches)
        elif hints or self._refresher.state.owes_an_update:
            self._activity.note(self._refresher.update(hints).stamps, *_folders_and_files(watches))

    def _follow_homes(self, seconds_for_projects: float) -> list[Watch]:
        """Watch the homes as they now are, and ask for a sweep if they or the settings have changed."""
        self._store.reload()
        if self._store.projects.cost < seconds_for_projects:
            self._store.look_in_projects()
        present = self._store.present_roots
        homes = [SOURCES[source].watched(home) for source, home in present]
        if self._watcher.follow(homes) or self._revision != self._store.revision or present != self._present:
            self._sweep_needed, self._revision, self._present = True, self._store.revision, present
        return [watch for watches in homes for watch in watches]

    def _sweep(self, watches: list[Watch]) -> None:
        began = time.monotonic()
        plan = self._refresher.update()
        self._activity.note(plan.stamps, *_folders_and_files(watches))
        self._swept, self._sweep_cost = began, plan.cost
        if plan.changed or plan.removed:
            LOG.info("sweep: %d files, %d changed, %d removed", len(plan.seen), len(plan.changed), len(plan.removed))


def _folders_and_files(watches: list[Watch]) -> tuple[list[str], list[str]]:
    folders = [watch.path for watch in watches if watch.reach is not Reach.FILE]
    return folders, [watch.path for watch in watches if watch.reach is Reach.FILE]
