"""Reading many files at once: worker processes parse, and this process writes in batches."""

import os
import queue
import threading
import time
from collections import deque
from collections.abc import Callable

from agent_history_core.index.refresh.reader import Slice
from agent_history_core.index.refresh.worker import Worker
from agent_history_core.index.scan import Found
from agent_history_core.index.store.store import Store
from agent_history_core.index.store.writer import job_for

_MOST_WORKERS = 3  # one writer keeps up with no more
_BATCH_CHARS = 3 << 20
_BATCH_SLICES = 500
_BATCH_SECONDS = 0.5
Batch = list[tuple[Found, Slice]]


class Backlog:
    def __init__(self, store: Store, files: list[Found], stop: threading.Event) -> None:
        self._store, self._stop = store, stop
        self._files = deque(files)
        self._ready: queue.Queue[tuple[Found, Slice] | Exception | None] = queue.Queue()
        self._room = threading.Condition()
        self._queued = 0  # characters in slices that are not written yet
        self._abandoned = False

    def run(self, write: Callable[[Batch], None]) -> None:
        count = min(_MOST_WORKERS, os.cpu_count() or 1, len(self._files))
        threads = [threading.Thread(target=self._feed, daemon=True, name="feeder") for _ in range(count)]
        for thread in threads:
            thread.start()
        try:
            while count and not self._stop.is_set():
                batch, ended = self._gather(count)
                count -= ended
                while self._store.database.waiting:  # a live append goes first
                    time.sleep(0.002)
                if batch:
                    write(batch)
                self._make_room(sum(_chars(piece) for _, piece in batch))
                time.sleep(0.003)  # lets another process take the write lock
        finally:
            self._abandoned = True
            self._make_room(0)
            for thread in threads:
                thread.join(1)

    def _make_room(self, chars: int) -> None:
        with self._room:
            self._queued -= chars
            self._room.notify_all()

    def _gather(self, feeders: int) -> tuple[Batch, int]:
        batch: Batch = []
        chars = ended = 0
        deadline = time.monotonic() + _BATCH_SECONDS
        while chars < _BATCH_CHARS and len(batch) < _BATCH_SLICES and ended < feeders:
            try:
                item = self._ready.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                break
            if isinstance(item, Exception):
                raise item
            if item is None:
                ended += 1
            else:
                batch.append(item)
                chars += _chars(item[1])
        return batch, ended

    def _feed(self) -> None:
        worker = None
        try:
            worker = Worker()
            while not self._abandoned and (found := self._next()):
                with self._store.database.reading() as db:
                    job = job_for(db, found, self._store.policy)
                for piece in worker.read(job):
                    with self._room:
                        self._room.wait_for(lambda: self._queued < 2 * _BATCH_CHARS or self._abandoned)
                        self._queued += _chars(piece)
                    if self._abandoned:
                        break
                    self._ready.put((found, piece))
        except Exception as error:
            self._ready.put(error)
        finally:
            if worker:
                worker.close()
            self._ready.put(None)

    def _next(self) -> Found | None:
        try:
            return self._files.popleft()
        except IndexError:
            return None


def _chars(piece: Slice) -> int:
    return 2000 + sum(len(terms) for _, derived in piece.blocks for _, terms in derived.passages)
