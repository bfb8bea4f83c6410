"""Bringing the index up to date. Small changes are written at once, and the rest as a backlog."""

import time
from collections.abc import Callable, Generator, Iterable
from functools import partial
from typing import TYPE_CHECKING

from agent_history_core.errors import HistoryError, StorageError, unexpected
from agent_history_core.index.refresh import moves, titles
from agent_history_core.index.refresh.ledger import Ledger, RefreshState, Totals, write_slice
from agent_history_core.index.refresh.packer import Packer
from agent_history_core.index.refresh.plan import Plan, survey
from agent_history_core.index.refresh.reader import read
from agent_history_core.index.refresh.write_queue import Priority, Task, WriteQueue
from agent_history_core.index.store import Store, homes
from agent_history_core.index.store.transcripts import indexed_digests, job_for
from agent_history_core.locations import Root
from agent_history_core.sources.interface import Transcript
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import Deadline

if TYPE_CHECKING:
    from agent_history_core.index.refresh.backlog import Pause

_AT_ONCE_BYTES = 3 << 20
_AT_ONCE_BESIDE_BACKLOG = 256 << 10
_OPENING_COST = 4096  # of a transcript, in bytes read
_REMOVAL_SECONDS = 0.3  # in one transaction
_TIDY_AT_ONCE_SECONDS = 1.0
_PROGRESS_SECONDS = 0.1


class Refresher:
    """Owns the write queue and the ledger. Any thread may call it; every write happens on the queue's thread."""

    def __init__(self, store: Store, writes: WriteQueue | None = None) -> None:
        self.store = store
        self.writes = writes or WriteQueue()
        self.packer = Packer(store, self.writes)
        self._ledger = Ledger()
        self._backlog: Generator[Pause, None, None] | None = None
        self._next_step: Task[None] | None = None

    @property
    def state(self) -> RefreshState:
        return self._ledger.state

    @property
    def pending(self) -> int:
        return self.state.pending

    @property
    def totals(self) -> Totals:
        return self.state.totals

    @property
    def files_seen(self) -> int:
        return self.state.files_seen

    @property
    def identity(self) -> str:
        return self.state.identity

    def current_identity(self) -> str:
        with self.store.snapshot() as snapshot:
            return snapshot.identity()

    def prepare(self) -> None:
        """Make or upgrade the index if that is needed, and no more."""
        if not self.store.database.is_current():
            self.writes.run(Priority.POLICY, self.store.upgrade)

    def look(self, paths: Iterable[str] | None = None) -> Plan:
        """What an update would do. It writes nothing."""
        self.store.reload()
        with self.store.snapshot() as snapshot:
            if paths is not None:
                return survey(snapshot, self.store.database.path, self.store.roots, paths)
            self.store.projects.learn(snapshot.db)
            self.store.projects.recall(snapshot.db)
            self.store.look_in_projects()
            plan = survey(snapshot, self.store.database.path, self.store.roots)
            plan.cost += self.store.projects.cost
            return plan

    def update(self, paths: Iterable[str] | None = None) -> Plan:
        """Take in what changed, everywhere or at some paths. A backlog goes on after this returns."""
        return self.writes.run(Priority.LIVE, partial(self._update, paths))

    def rebuild(self) -> None:
        """Have every transcript read again."""
        self.writes.run(Priority.POLICY, partial(self._without_backlog, self.store.reset))

    def drop(self, root: Root) -> None:
        """Remove a home's transcripts, as if they had been deleted."""
        self.writes.run(Priority.POLICY, partial(self._without_backlog, partial(self._drop, root)))

    def recover(self) -> None:
        """Set a damaged index aside. The next update builds a new one."""
        self.writes.run(Priority.POLICY, partial(self._without_backlog, self.store.database.set_aside))

    def cancel(self) -> None:
        """Stop the backlog after the batch that is being written. What it had left stays pending."""
        self.writes.run(Priority.POLICY, self._end_backlog)

    def wait(self, seconds: float | None, progress: Callable[[], None] = lambda: None) -> None:
        """Wait for the backlog. Raises what stopped it."""
        deadline = Deadline(seconds)
        while self.state.has_backlog and not deadline.has_passed():
            progress()
            self.writes.wait_until(lambda: not self.state.has_backlog, deadline.at_most(_PROGRESS_SECONDS))
        if failure := self.state.failure:
            raise failure

    # All below runs on the thread that writes.

    def _update(self, given: Iterable[str] | None) -> Plan:
        ledger = self._ledger
        paths = ledger.owed(given)
        ledger.unfinished, ledger.sweep_unfinished = paths or set(), paths is None
        try:
            plan = self._take_in(paths)
            if plan.changed and self.store.has_new_homes():
                plan = self._take_in(None)
            ledger.unfinished, ledger.sweep_unfinished = set(plan.look_again), False
            return plan
        finally:
            ledger.publish()

    def _take_in(self, paths: set[str] | None) -> Plan:
        ledger, store = self._ledger, self.store
        store.reload()
        self._enforce_policy()
        store.database.require_writable()
        identity = self.current_identity()
        plan = self.look(paths)
        if paths is None and (departed := moves.follow(store, plan)) is not None:
            self._without_backlog(partial(self._remove, departed))
            plan = self.look()
        at_once = self._small_enough(plan)
        changed = {transcript.path: transcript for transcript, _ in plan.changed}
        ledger.not_ready = dict(plan.not_ready)
        if paths is None:
            ledger.pending, ledger.files_seen = changed, len(plan.seen)
        else:
            ledger.pending.update(changed)
        self._remove(plan.removed)
        self._read_now(at_once, plan)
        if paths is None:
            ledger.identity = identity
        if self._backlog is None:
            ledger.failure = None
            has_seen_everything = identity == ledger.identity
            if ledger.pending or (has_seen_everything and not self._tidy_at_once()):
                self._start_backlog()
            else:
                self.packer.start()
        return plan

    def _small_enough(self, plan: Plan) -> list[Transcript]:
        """The changes to write at once: all of them if they are few, and otherwise the latest small ones."""
        total = sum(size + _OPENING_COST for _, size in plan.changed)
        room = _AT_ONCE_BYTES if self._backlog is None and total <= _AT_ONCE_BYTES else _AT_ONCE_BESIDE_BACKLOG
        chosen = []
        for transcript, size in plan.changed:
            queued = self._ledger.pending.get(transcript.path) if self._backlog else None
            backlog_has_it = queued is not None and queued.revision == transcript.revision
            if size + _OPENING_COST <= room and not backlog_has_it:
                room -= size + _OPENING_COST
                chosen.append(transcript)
        return chosen

    def _remove(self, removed: list[str]) -> None:
        paths = list(removed)
        while paths:
            count, deadline = 0, Deadline(_REMOVAL_SECONDS)
            with self.store.batch() as writer:
                while paths and not (count and deadline.has_passed()):
                    if writer.remove_path(paths.pop()):
                        count += 1
            self._ledger.count_removed(count)

    def _drop(self, root: Root) -> None:
        with self.store.batch() as writer:
            homes.clear_title_files(writer.db, [root[1]])
            paths = [held.path for held in homes.transcripts_of(writer.db, root)]
        self._remove(paths)

    def _read_now(self, transcripts: list[Transcript], plan: Plan) -> None:
        """One that turns out too large, as a rewritten one may, stays pending."""
        if not transcripts and not plan.title_files:
            return
        receipts = []
        with self.store.batch() as writer:
            for transcript in transcripts:
                job = job_for(writer.db, transcript, self.store.policy)
                pieces = read(job, partial(indexed_digests, writer.db, transcript.path), budget=_AT_ONCE_BYTES)
                receipts += [write_slice(writer, transcript, piece) for piece in pieces]
            for change in plan.title_files:
                titles.retitle(writer, change)
        self._ledger.record(receipts)
        if self.store.policy.key:
            self._enforce_policy()

    def _enforce_policy(self) -> None:
        if self.store.enforce_policy().traces:
            from agent_history_core.index.refresh.retracing import retrace

            retrace(self.store, self.look)
            self.store.enforce_policy()

    def _tidy_at_once(self) -> bool:
        """False if there is so much that it must go on as a backlog."""
        deadline = Deadline(_TIDY_AT_ONCE_SECONDS)
        return not any(deadline.has_passed() for _ in self.store.tidy_steps(timeouts.WRITE_LOCK))

    def _start_backlog(self) -> None:
        from agent_history_core.index.refresh.backlog import Backlog  # most runs of the CLI need no workers

        self.packer.stop()
        self._backlog = Backlog(self.store, self._ledger, self.look, self.writes.wake, self._enforce_policy).steps()
        self._next_step = self.writes.submit(Priority.BACKLOG, self._step_backlog)
        self._ledger.has_backlog, self._ledger.backlog_began = True, time.monotonic()

    def _step_backlog(self) -> None:
        assert self._backlog is not None
        try:
            pause = next(self._backlog, None)
        except BaseException as error:  # nobody waits for this task, so its failure is published
            self._end_backlog(error if isinstance(error, HistoryError) else StorageError(str(unexpected(error))))
            return
        if pause is None:
            self._end_backlog()
            self.packer.start()
        else:
            self._next_step = self.writes.submit(Priority.BACKLOG, self._step_backlog, pause.seconds, pause.sooner)
            self._ledger.publish()

    def _end_backlog(self, failure: HistoryError | None = None) -> None:
        if self._backlog and self._next_step:
            self.writes.withdraw(self._next_step)
            self._backlog.close()
        self._backlog = self._next_step = None
        self.packer.stop()
        self._ledger.has_backlog, self._ledger.failure = False, failure
        self._ledger.publish()

    def _without_backlog(self, action: Callable[[], None]) -> None:
        self._end_backlog()
        action()
