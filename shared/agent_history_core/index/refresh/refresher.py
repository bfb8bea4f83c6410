"""Bringing the index up to date. Small changes are written at once, and the rest by a background thread."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from agent_history_core.errors import BusyError, HistoryError, StorageError, unexpected
from agent_history_core.index.refresh import titles
from agent_history_core.index.refresh.plan import Plan, survey
from agent_history_core.index.refresh.reader import Slice, read
from agent_history_core.index.scan import Found
from agent_history_core.index.store.database import reset_derived, setting
from agent_history_core.index.store.store import Store
from agent_history_core.index.store.writer import Writer, job_for

_AT_ONCE_BYTES = 3 << 20
_AT_ONCE_BESIDE_BACKLOG = 256 << 10
_FILE_COST = 4096  # what opening a file costs, in bytes read
_BATCH_SECONDS = 0.3
_PATIENCE_SECONDS = 6  # for another process that holds the backlog and gets nowhere


class Totals(NamedTuple):
    changed: int = 0
    removed: int = 0
    bytes_read: int = 0


class Refresher:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.totals = Totals()  # since this process began
        self.files_seen = 0  # by the last sweep
        self.identity = ""  # of the index at the last sweep; a new one needs another
        self._pending: dict[str, Found] = {}
        self._failure: HistoryError | None = None  # why the backlog stopped
        self._thread: threading.Thread | None = None
        self._stop = threading.Event()
        self._guard = threading.Lock()
        self._updating = threading.RLock()

    @property
    def pending(self) -> int:
        return len(self._pending)

    def look(self, paths: Iterable[str] | None = None) -> Plan:
        self.store.reload()
        with self.store.database.reading() as db:
            plan = survey(db, self.store.roots, paths)
        if paths is None:
            self.files_seen = len(plan.seen)
        return plan

    def update(self, paths: Iterable[str] | None = None) -> Plan:
        """Take in what changed, everywhere or at some paths. A backlog goes on after this returns."""
        if not self._updating.acquire(timeout=3):
            raise BusyError("the index is being updated")
        try:
            self.store.reload()
            self.store.enforce_policy()
            identity = self.current_identity()
            plan = self.look(paths)
            self._remove(plan.removed)
            at_once, later = self._divide(plan)
            try:
                later += self._read_now(at_once, plan)
            finally:
                self._defer(later)
            if paths is None:
                self.identity = identity
            if not self._pending and (paths is None or identity == self.identity):
                self.store.tidy()
            return plan
        finally:
            self._updating.release()

    def current_identity(self) -> str:
        with self.store.database.reading() as db:
            return str(setting(db, "identity"))

    def rebuild(self) -> None:
        """Have every file read again."""
        self.cancel()
        with self.store.database.writing(timeout=30) as db:
            reset_derived(db)

    def recover(self) -> None:
        """Set a damaged index aside. The next update builds a new one."""
        self.cancel()
        self.store.database.set_aside()

    def wait(self, seconds: float | None, progress: Callable[[], None] = lambda: None) -> None:
        """Wait for the backlog. Raises what stopped it."""
        deadline = None if seconds is None else time.monotonic() + seconds
        while (thread := self._thread) and (deadline is None or time.monotonic() < deadline):
            progress()
            thread.join(0.1)
        if self._failure:
            raise self._failure

    def cancel(self) -> None:
        """Stop the backlog after the batch that is being written."""
        self._stop.set()
        if thread := self._thread:
            thread.join()
        self._stop.clear()
        self._failure = None

    def _remove(self, paths: list[str]) -> None:
        paths = list(paths)
        while paths:
            with self.store.batch() as writer:
                deadline = time.monotonic() + _BATCH_SECONDS
                while paths and time.monotonic() < deadline:
                    query = "SELECT id FROM files WHERE path = ?"
                    if row := writer.db.execute(query, (os.fsencode(paths.pop()),)).fetchone():
                        writer.remove(row[0])
                        self._count(removed=1)

    def _divide(self, plan: Plan) -> tuple[list[Found], list[Found]]:
        busy = self._thread is not None
        changed = [(found, size + _FILE_COST) for found, size in plan.changed]
        small = not busy and sum(size for _, size in changed) <= _AT_ONCE_BYTES
        room = _AT_ONCE_BYTES if small else _AT_ONCE_BESIDE_BACKLOG
        at_once, later = [], []
        for found, size in changed:
            queued = self._pending.get(found.path) if busy else None
            if size <= room and not (queued and queued.stamp == found.stamp):
                room -= size
                at_once.append(found)
            else:
                later.append(found)
        return at_once, later

    def _read_now(self, files: list[Found], plan: Plan) -> list[Found]:
        """Returns the files that turned out too large, as a rewritten one may."""
        unfinished = []
        if files or plan.title_files:
            with self.store.batch() as writer:
                for found in files:
                    room = _AT_ONCE_BYTES
                    for piece in read(job_for(writer.db, found, self.store.policy)):
                        self._apply(writer, found, piece)
                        if (room := room - piece.bytes_read) < 0 and not piece.last:
                            unfinished.append(found)
                            break
                for title_file in plan.title_files:
                    titles.retitle(writer, *title_file)
        return unfinished

    def _apply(self, writer: Writer, found: Found, piece: Slice) -> None:
        if piece.error and not os.path.lexists(found.path):  # it vanished, which the next look takes in
            return
        if writer.apply(found, piece, titles.title_of(found, piece.facts)) and not piece.error:
            self._count(changed=piece.last, bytes_read=piece.bytes_read)

    def _count(self, changed: int = 0, removed: int = 0, bytes_read: int = 0) -> None:
        with self._guard:
            self.totals = Totals(*(a + b for a, b in zip(self.totals, (changed, removed, bytes_read), strict=True)))

    def _defer(self, files: list[Found]) -> None:
        with self._guard:
            if not self._thread:
                self._pending, self._failure = {}, None
            self._pending.update((found.path, found) for found in files)
            if self._pending and not self._thread:
                self._thread = threading.Thread(target=self._work, daemon=True, name="backlog")
                self._thread.start()

    def _work(self) -> None:
        try:
            while True:
                self._work_off()
                with self._guard:
                    if not self._pending or self._stop.is_set():
                        self._thread = None
                        return
        except Exception as error:
            self._failure = error if isinstance(error, HistoryError) else StorageError(str(unexpected(error)))
            self._thread = None

    def _work_off(self) -> None:
        from agent_history_core.index.refresh.backlog import Backlog

        position, moved = None, time.monotonic()
        while not self._stop.is_set():
            try:
                lock = self.store.database.lock("backlog.lock", 0.5)
            except BusyError:  # another process is at it: follow its progress
                if not self._still_changed():
                    return
                with self.store.database.reading() as db:
                    now = db.execute("SELECT total(offset), count(*), total(stale) FROM files").fetchone()
                if now != position:
                    position, moved = now, time.monotonic()
                elif time.monotonic() - moved > _PATIENCE_SECONDS:
                    raise
                continue
            with lock:
                Backlog(self.store, self._still_changed(), self._stop).run(self._write)
                if not self._stop.is_set():
                    self.store.tidy(timeout=30)
            return

    def _still_changed(self) -> list[Found]:
        with self._guard:
            before = dict(self._pending)
        plan = self.look(before if len(before) < 200 else None)
        changed = {found.path: found for found, _ in plan.changed}
        with self._guard:
            for path in before.keys() - changed.keys():
                self._pending.pop(path, None)
            self._pending.update(changed)
        return list(changed.values())

    def _write(self, batch: list[tuple[Found, Slice]]) -> None:
        with self.store.batch(timeout=_PATIENCE_SECONDS) as writer:
            for found, piece in batch:
                self._apply(writer, found, piece)
        with self._guard:
            for found, piece in batch:
                if piece.last and self._pending.get(found.path, found).stamp == found.stamp:
                    self._pending.pop(found.path, None)
