"""Reading many transcripts at once, in worker processes. Their slices wait here for the thread that writes."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import closing
from itertools import accumulate

from agent_history_core.index.refresh.worker import Worker
from agent_history_core.index.slices import Slice
from agent_history_core.index.store import Store
from agent_history_core.index.store.transcripts import indexed_digests, job_for
from agent_history_core.sources.interface import Transcript
from agent_history_core.system import capacity

_MOST_WORKERS = 5  # the one writer needs about a fifth of the time that they do
_MEMORY_PER_WORKER = 160 << 20  # about twice its usual peak, so that half of what is available stays so
_WORK_PER_WORKER = 4 << 20  # in bytes of transcripts. A worker takes about as long to start as to read this much
_SMALLEST_BATCH, _LARGEST_BATCH = 4 << 20, 16 << 20  # in bytes of slices
_INDEX_PER_BATCH = 40
_BATCHES_WAITING = 1.5  # then the workers pause
_SLOWEST_READING = 5 << 20  # in bytes of slices a second. Below that, a batch is written before it is full
_SLICE_COST = 8000  # in bytes, since even an empty one takes time to write
_GROUP_BYTES = 256 << 10
_JOIN_SECONDS = 1


def worker_count(sizes: list[int], cores: int, memory: int | None) -> int:
    """For transcripts of these sizes. The writer needs no core of its own, since the workers give way to it."""
    worth_starting = sum(size + _SLICE_COST for size in sizes) // _WORK_PER_WORKER
    affordable = _MOST_WORKERS if memory is None else memory // _MEMORY_PER_WORKER
    return min(len(sizes), max(1, min(_MOST_WORKERS, cores, affordable, worth_starting)))


def batch_bytes(index_bytes: int) -> int:
    """A commit rewrites every page that it touched. In a large index most rows touch one each, unless they are many."""
    return max(_SMALLEST_BATCH, min(_LARGEST_BATCH, index_bytes // _INDEX_PER_BATCH))


def reading_order(sizes: list[int], workers: int) -> list[int]:
    """The transcripts' places. They keep their order, but none begins so late that it is read alone in the end."""
    starts = [0, *accumulate(sizes)]
    return sorted(range(len(sizes)), key=lambda place: min(starts[place], starts[-1] - sizes[place] * workers))


class WorkerPool:
    """Owns the workers, a thread that feeds each, and the slices that they have made. It never writes."""

    def __init__(self, store: Store, transcripts: list[Transcript], on_ready: Callable[[], None]) -> None:
        self._store, self._on_ready = store, on_ready
        sizes = [transcript.size for transcript in transcripts]
        workers = worker_count(sizes, capacity.cores(), capacity.available_memory())
        self._room = threading.Condition()  # guards all below
        self._unread = deque(transcripts[place] for place in reading_order(sizes, workers))
        self._batch_bytes = _SMALLEST_BATCH  # at first, so that the latest are soon found
        self._waiting: deque[tuple[Transcript, Slice, int]] = deque()
        self._waiting_bytes = 0
        self._workers: list[Worker] = []
        self._failure: Exception | None = None
        self._closed = False
        self._feeding = workers
        self._feeders = [threading.Thread(target=self._feed, daemon=True, name="feeder") for _ in range(self._feeding)]
        for feeder in self._feeders:
            feeder.start()

    def is_ready(self) -> bool:
        """Whether there is no point in waiting for more before `take`."""
        return self._waiting_bytes >= self._batch_bytes or not self._feeding or self._failure is not None

    def patience(self) -> float:
        """How many seconds it is worth waiting for that."""
        return self._batch_bytes / _SLOWEST_READING

    def is_finished(self) -> bool:
        with self._room:
            return not self._feeding and not self._waiting and self._failure is None

    def take(self) -> list[tuple[Transcript, Slice]]:
        """A transaction's worth of slices, in order. Raises what stopped a feeder."""
        batch, taken = [], 0
        with self._room:
            if self._failure:
                raise self._failure
            while self._waiting and taken < self._batch_bytes:
                transcript, piece, size = self._waiting.popleft()
                batch.append((transcript, piece))
                taken += size
            self._waiting_bytes -= taken
            self._batch_bytes = batch_bytes(self._store.database.size())
            self._room.notify_all()
        return batch

    def close(self) -> None:
        with self._room:
            self._closed = True
            self._room.notify_all()
            for worker in self._workers:
                worker.kill()
        for feeder in self._feeders:
            feeder.join(_JOIN_SECONDS)

    def _feed(self) -> None:
        try:
            with closing(Worker()) as worker:
                with self._room:
                    self._workers.append(worker)
                while group := self._next_group():
                    self._read(worker, group)
        except Exception as error:
            self._failure = error
        finally:
            with self._room:
                self._feeding -= 1
            self._on_ready()

    def _next_group(self) -> list[Transcript]:
        """One large transcript or several small ones, for which a trip to the worker costs as much as the reading."""
        group, size = [], 0
        with self._room:
            while self._unread and not self._closed and size < _GROUP_BYTES:
                group.append(self._unread.popleft())
                size += group[-1].size + _SLICE_COST
        return group

    def _read(self, worker: Worker, group: list[Transcript]) -> None:
        with self._store.database.reading() as db:
            policy = self._store.policy
            orders = [(job_for(db, transcript, policy), indexed_digests(db, transcript.path)) for transcript in group]
        for job, piece, size in worker.read(orders):
            with self._room:
                self._room.wait_for(lambda: self._waiting_bytes < _BATCHES_WAITING * self._batch_bytes or self._closed)
                if self._closed:
                    return
                self._waiting.append((job.transcript, piece, size + _SLICE_COST))
                self._waiting_bytes += size + _SLICE_COST
            if self.is_ready():
                self._on_ready()
