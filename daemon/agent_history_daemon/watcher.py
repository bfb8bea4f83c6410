"""File events, as hints of where to look. Nothing depends on them arriving."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from agent_history_core.sources.interface import Reach, Watch
from agent_history_core.system import timeouts
from agent_history_daemon.log import LOG

_RETRY_SECONDS = 60
# Leaving out open and close events keeps our own reads, and anyone's `grep -r`, from waking us.
_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class _Handler(events.FileSystemEventHandler):
    def __init__(self, folder: str, real: str, hint: Callable[[str], None]) -> None:
        self._folder, self._real, self._hint = folder, real, hint

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._hint(self._folder)
        for path in map(os.fsdecode, (event.src_path, event.dest_path)):
            if path.startswith(self._real):
                self._hint(self._folder + path[len(self._real) :])


class _Warnings(logging.Handler):
    """watchdog only logs that it could not watch a new folder."""

    def __init__(self, watcher: "Watcher") -> None:
        super().__init__(logging.WARNING)
        self._watcher = watcher

    def emit(self, record: logging.LogRecord) -> None:
        self._watcher.trouble = "some folders could not be watched"


class _Target(NamedTuple):
    real_path: str
    inode: int  # a folder that was replaced falls silent, and must be watched anew


class Watcher:
    """Owns watchdog's observer, and starts it again when the folders change or it fails."""

    def __init__(self, hint: Callable[[str], None]) -> None:
        self.trouble = ""  # why events cannot be relied on
        self._hint = hint
        self._observer: BaseObserver | None = None
        self._watched: dict[Watch, _Target] = {}
        self._retry = 0.0
        logging.getLogger("watchdog").addHandler(_Warnings(self))

    def follow(self, folders: list[Watch]) -> bool:
        """Watch those of the folders that exist. True if events may have been missed since the last call."""
        wanted = {}
        for folder in folders:
            with suppress(OSError):
                wanted[folder] = _Target(os.path.realpath(folder.path), os.stat(folder.path).st_ino)
        observer = self._observer
        died = bool(observer and not (observer.is_alive() and all(emitter.is_alive() for emitter in observer.emitters)))
        if wanted == self._watched:
            if died and not self.trouble:
                self._fail("its thread stopped")
                return True
            if not self.trouble or time.monotonic() < self._retry:
                return False
        self._restart(wanted)
        return True

    def _restart(self, wanted: dict[Watch, _Target]) -> None:
        self.stop()
        self._watched, self.trouble, self._retry = wanted, "", time.monotonic() + _RETRY_SECONDS
        try:
            self._observer = observer = Observer()
            for folder, (real, _) in wanted.items():
                handler = _Handler(folder.path, real, self._hint)
                observer.schedule(handler, real, recursive=folder.reach is Reach.TREE, event_filter=_WANTED)
            observer.start()
        except (OSError, RuntimeError) as error:
            self._fail(getattr(error, "strerror", None) or type(error).__name__)

    def _fail(self, reason: str) -> None:
        LOG.warning("file events are off (%s); polling instead", reason)
        self.stop()
        self.trouble, self._retry = reason, time.monotonic() + _RETRY_SECONDS

    def stop(self) -> None:
        observer, self._observer = self._observer, None
        if observer:
            with suppress(OSError, RuntimeError):
                observer.stop()
                observer.join(timeouts.WATCHER_STOP)
