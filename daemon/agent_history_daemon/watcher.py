"""Keeping file events coming from the right folders, and knowing when they cannot be relied on."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain

from agent_history_core.sources.interface import Reach, Watch
from agent_history_daemon import mounts
from agent_history_daemon.events import Events, Hint, Homes
from agent_history_daemon.log import LOG

if sys.platform == "linux":
    from agent_history_daemon.events.linux import LinuxEvents as SystemEvents
else:
    from agent_history_daemon.events.portable import PortableEvents as SystemEvents

_RETRY_SECONDS = 60
_Identities = dict[Watch, tuple[int, int]]  # a folder that was replaced falls silent, and must be watched anew


class Watcher:
    """Owns the system's events, and starts them again when the folders change or they fail."""

    def __init__(self, hint: Hint, wake: Callable[[], None]) -> None:
        self.trouble = ""  # why events are off
        self.misses_other_machines = False  # a home lies on a network mount
        self._hint, self._wake = hint, wake
        self._lock = threading.Lock()  # `stop` comes from another thread
        self._events: Events | None = None
        self._watched: _Identities | None = None
        self._retry = 0.0
        self._is_stopped = False

    def gather(self) -> bool:
        """Hint now what has changed. False if a write may have gone unheard."""
        with self._lock:
            if self._events:
                self._events.gather()
            return bool(self._events and self._events.is_complete)

    def follow(self, homes: Homes) -> bool:
        """Watch those of the folders that exist. True if events may have been missed since the last call."""
        wanted = _identities(homes)
        with self._lock:
            if self._events and (failure := self._events.failure()):
                self._fail(failure)
                return True
            is_due = self._events.is_outdated if self._events else time.monotonic() >= self._retry
            if self._is_stopped or (wanted == self._watched and not is_due):
                return False
            self._watched = wanted
            self.misses_other_machines = mounts.may_be_shared({device for device, _ in wanted.values()})
            self._restart([[watch for watch in watches if watch in wanted] for watches in homes])
            return True

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            self._end_events()

    def _restart(self, homes: Homes) -> None:
        self._end_events()
        self._events, self.trouble = SystemEvents(self._hint, self._wake), ""
        try:
            self._events.start(homes)
        except (OSError, RuntimeError) as error:
            self._fail(getattr(error, "strerror", None) or type(error).__name__)

    def _fail(self, reason: str) -> None:
        LOG.warning("file events are off (%s); polling instead", reason)
        self._end_events()
        self.trouble, self._retry = reason, time.monotonic() + _RETRY_SECONDS

    def _end_events(self) -> None:
        events, self._events = self._events, None
        if events:
            events.stop()


def _identities(homes: Homes) -> _Identities:
    found = {}
    for watch in chain.from_iterable(homes):
        if watch.reach is not Reach.FILE:
            with suppress(OSError):
                status = os.stat(watch.path)
                found[watch] = status.st_dev, status.st_ino
    return found
