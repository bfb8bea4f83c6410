"""Packing the longest posting lists while nothing else is to be written. Answers are the same without, only slower."""

from agent_history_core.errors import HistoryError
from agent_history_core.index.projections import packing, text
from agent_history_core.index.refresh.write_queue import Priority, Task, WriteQueue
from agent_history_core.index.store import Store
from agent_history_core.system.deadline import Deadline

_DELAY_SECONDS = 1.0  # by when a command that only asked something has ended
_STEP_SECONDS = 0.025  # what a live change may have to wait


class Packer:
    """Owns the task that packs. All but `finish` runs on the thread that writes."""

    def __init__(self, store: Store, writes: WriteQueue) -> None:
        self._store, self._writes = store, writes
        self._next_step: Task[None] | None = None

    def start(self) -> None:
        """If it is owed."""
        if self._next_step is None and self._is_owed():
            self._next_step = self._writes.submit(Priority.BACKLOG, self._go_on, _DELAY_SECONDS)

    def stop(self) -> None:
        if self._next_step:
            self._writes.withdraw(self._next_step)
        self._next_step = None

    def finish(self, deadline: Deadline) -> None:
        """Pack now. What is left at the deadline goes on by itself."""
        while not deadline.has_passed() and self._writes.run(Priority.BACKLOG, self._step):
            pass

    def _go_on(self) -> None:
        self._next_step = None
        if self._step():
            self._next_step = self._writes.submit(Priority.BACKLOG, self._go_on)

    def _step(self) -> bool:
        """Whether there may be more to do. If the index is busy or cannot be written, the next update tries again."""
        if not self._is_owed():
            return False
        try:
            with self._store.database.writing(timeout=0) as db:
                packing.pack_some(db, Deadline(_STEP_SECONDS))
        except HistoryError:
            return False
        return True

    def _is_owed(self) -> bool:
        try:
            with self._store.snapshot() as snapshot:
                return packing.is_owed(snapshot.db, text.passage_count(snapshot))
        except HistoryError:  # it is for whoever reads or writes next to report
            return False
