"""Working off what is too much to write at once, a transaction at a time, so that live updates can come between."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from agent_history_core import locations
from agent_history_core.errors import BusyError
from agent_history_core.index.refresh.ledger import Ledger, write_slice
from agent_history_core.index.refresh.plan import Plan
from agent_history_core.index.refresh.pool import WorkerPool
from agent_history_core.index.store import Store
from agent_history_core.sources.interface import Transcript
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import Deadline
from agent_history_core.system.stamps import stamp_of

_LOCK = "backlog.lock"  # one process reads a backlog at a time. It touches this file as a sign of life
_FOLLOW_SECONDS = 0.5
_YIELD_SECONDS = 0.003  # between two transactions, in which another process can take the write lock
_MOST_PATHS = 200  # past this, a sweep is cheaper


class Pause(NamedTuple):
    """When the backlog's next step is due."""

    seconds: float
    sooner: Callable[[], bool] | None = None


class Backlog:
    """Owns the backlog's lock and its workers for as long as `steps` runs. Each step is one task of the write queue."""

    def __init__(
        self,
        store: Store,
        ledger: Ledger,
        look: Callable[[Iterable[str] | None], Plan],
        wake: Callable[[], None],
        enforce_policy: Callable[[], None],
    ) -> None:
        self._store, self._ledger, self._look, self._wake = store, ledger, look, wake
        self._enforce_policy = enforce_policy  # what was just read may show that something else must go
        self._lock_path = locations.runtime_path(store.database.path, _LOCK)

    def steps(self) -> Generator[Pause, None, None]:
        """Until nothing is pending and the store is tidy. Closing it ends the workers."""
        while True:
            with closing(self._read_pending()) as reading:
                for pause in reading:  # an emptied projection must not wait until every transcript is read again
                    yield Pause(_YIELD_SECONDS) if self._store.backfill_some(timeouts.MAINTENANCE_LOCK) else pause
            if self._store.has_new_homes():
                self._ledger.pending = {transcript.path: transcript for transcript, _ in self._look(None).changed}
                continue
            for _ in self._store.tidy_steps(timeouts.MAINTENANCE_LOCK):
                yield Pause(_YIELD_SECONDS)
                if self._ledger.pending:
                    break
            if not self._ledger.pending:
                return

    def _read_pending(self) -> Generator[Pause, None, None]:
        last_sign, patience = stamp_of(self._lock_path), Deadline(timeouts.BACKLOG_LOCK)
        while self._ledger.pending:
            try:
                lock = self._store.database.lock(_LOCK)
            except BusyError:  # another process is at it: follow its progress
                if not self._still_changed():
                    return
                if (sign := stamp_of(self._lock_path)) != last_sign:
                    last_sign, patience = sign, Deadline(timeouts.BACKLOG_LOCK)
                elif patience.has_passed():
                    raise
                yield Pause(_FOLLOW_SECONDS)
            else:
                with lock:
                    yield from self._read(self._still_changed())

    def _still_changed(self) -> list[Transcript]:
        """Look again, since another process may have read some. The latest come first."""
        ledger = self._ledger
        plan = self._look(list(ledger.pending) if len(ledger.pending) < _MOST_PATHS else None)
        ledger.pending = {transcript.path: transcript for transcript, _ in plan.changed}
        ledger.not_ready.update(plan.not_ready)
        return list(ledger.pending.values())

    def _read(self, transcripts: list[Transcript]) -> Iterator[Pause]:
        with closing(WorkerPool(self._store, transcripts, self._wake)) as pool:
            while not pool.is_finished():
                with suppress(OSError):
                    os.utime(self._lock_path)
                yield Pause(_YIELD_SECONDS) if pool.is_ready() else Pause(pool.patience(), pool.is_ready)
                if batch := pool.take():
                    with self._store.batch(timeouts.BACKLOG_LOCK) as writer:
                        receipts = [write_slice(writer, transcript, piece) for transcript, piece in batch]
                    self._ledger.record(receipts)
                    if self._store.policy.key:
                        self._enforce_policy()
