"""Connections to the index: one writer under an OS lock, and readers that never wait."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agent_history_core import locations
from agent_history_core.errors import CorruptError, StorageError
from agent_history_core.index.store import versions
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import NEVER, Deadline
from agent_history_core.system.files import FileLock
from agent_history_core.system.stamps import stamp_of

_IDLE_READERS = 4
_WAL_BYTES = 32 << 20
_STEPS_BETWEEN_CLOCK_READS = 200_000  # of SQLite's virtual machine: a few milliseconds
_READER_PRAGMAS = ("query_only = 1", "cache_size = -12000", "temp_store = MEMORY")
_WRITER_PRAGMAS = (
    "page_size = 8192",
    "journal_mode = WAL",
    "synchronous = NORMAL",
    "cache_size = -24000",
    "wal_autocheckpoint = 2000",
    f"journal_size_limit = {_WAL_BYTES}",
)


def connect(path: str) -> sqlite3.Connection:
    if not os.path.exists(path):  # Never open an existing one: closing it would drop SQLite's locks.
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    return sqlite3.connect(path, timeout=timeouts.SQLITE_BUSY, isolation_level=None, check_same_thread=False)


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "unsupported file format" in str(error)


class Database:
    """Owns the index file's connections and locks, and turns SQLite's errors into ours."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.damaged_path = locations.runtime_path(path, "damaged.sqlite")
        self._guard = threading.RLock()  # over the pool of connections
        self._readers: list[sqlite3.Connection] = []
        self._writer: sqlite3.Connection | None = None
        self._users = 0
        self._open_lock: FileLock | None = None  # held, shared, while any connection is open
        self._inode = 0
        self._last_use = 0.0

    def lock(self, name: str, timeout: float = 0, shared: bool = False) -> FileLock:
        try:
            return FileLock(locations.runtime_path(self.path, name), timeout, shared)
        except FileNotFoundError:
            locations.make_runtime_folder(self.path)
            return FileLock(locations.runtime_path(self.path, name), timeout, shared)

    def is_current(self) -> bool:
        """False if the index must first be made or upgraded, which any transaction then does."""
        with self._using(), self._reader() as db:
            return versions.is_current(db, self.path)

    @contextmanager
    def reading(self, deadline: Deadline = NEVER) -> Iterator[sqlite3.Connection]:
        """A consistent snapshot, whose statements end at the deadline."""
        with self._using(), self._reader() as db:
            if not versions.is_current(db, self.path):
                db.rollback()
                with self.writing(timeouts.MAINTENANCE_LOCK):
                    db.execute("BEGIN")
            if not deadline.is_never:
                db.set_progress_handler(deadline.has_passed, _STEPS_BETWEEN_CLOCK_READS)
            try:
                yield db
            except sqlite3.OperationalError:
                deadline.check()
                raise
            finally:
                db.set_progress_handler(None, 0)

    @contextmanager
    def writing(self, timeout: float = timeouts.WRITE_LOCK) -> Iterator[sqlite3.Connection]:
        """A transaction under the write lock, which also covers the WAL checkpoint that a commit may run."""
        with self._using(), self.lock("write.lock", timeout):
            db = self._writer = self._writer or self._open(_WRITER_PRAGMAS)
            try:
                db.execute("BEGIN IMMEDIATE")
                if not versions.is_current(db, self.path):
                    versions.upgrade(db)
                    db.commit()
                    db.execute("BEGIN IMMEDIATE")
                yield db
                db.commit()
            finally:
                db.rollback()
            if _size(self.path + "-wal") > 2 * _WAL_BYTES:  # readers kept it from being reused
                db.execute(f"PRAGMA busy_timeout = {timeouts.CHECKPOINT * 1000:.0f}")
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                db.execute(f"PRAGMA busy_timeout = {timeouts.SQLITE_BUSY * 1000:.0f}")

    def size(self) -> int:
        return _size(self.path) + _size(self.path + "-wal")

    def close(self, idle_for: float = 0) -> bool:
        """Close the connections, unless they are in use. They reopen on demand. True if any were closed."""
        with self._guard:
            idle = bool(self._open_lock) and not self._users and time.monotonic() - self._last_use >= idle_for
            if idle:
                self._close()
            return idle

    def set_aside(self) -> None:
        """Move a damaged index out of the way, once no process has it open.

        Another thread or process may get there first and begin a new index. So after each wait, the inode is checked.
        """
        damaged, deadline = self._inode, Deadline(timeouts.SET_ASIDE)
        while self._open_lock and self._inode == damaged and not deadline.has_passed():
            self.close()
            time.sleep(0.01)
        with self._translated(), self._guard:
            if self._current_inode() != damaged:
                return
            with self.lock("open.lock", timeouts.SET_ASIDE), suppress(FileNotFoundError):
                if self._current_inode() == damaged:
                    for ending in ("-wal", "-shm"):
                        with suppress(FileNotFoundError):
                            os.remove(self.path + ending)
                    os.replace(self.path, self.damaged_path)
                    os.utime(self.damaged_path)

    def _current_inode(self) -> int:
        try:
            return os.stat(self.path).st_ino
        except FileNotFoundError:
            return 0

    @contextmanager
    def _reader(self) -> Iterator[sqlite3.Connection]:
        """A connection from the pool, in a transaction."""
        with self._guard:
            idle = self._readers.pop() if self._readers else None
        db = idle or self._open(_READER_PRAGMAS)
        try:
            db.execute("BEGIN")
            yield db
        finally:
            db.rollback()
            with self._guard:
                if len(self._readers) < _IDLE_READERS:
                    self._readers.append(db)
                else:
                    db.close()

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._translated():
            with self._guard:
                if not self._users and self._open_lock and self._current_inode() != self._inode:
                    self._close()  # someone deleted or replaced the file
                if not self._open_lock:
                    self._open_lock = self.lock("open.lock", timeouts.OPEN_LOCK, shared=True)
                    connect(self.path).close()
                    self._inode = self._current_inode()
                self._users += 1
            try:
                yield
            finally:
                with self._guard:
                    self._users, self._last_use = self._users - 1, time.monotonic()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if is_damage(error):
                raise CorruptError(f"the index {self.path} is damaged ({error})") from error
            hint = "; free some disk space, and indexing goes on" if "disk" in str(error) else ""
            raise StorageError(f"cannot use the index {self.path}: {error}{hint}") from error
        except OSError as error:
            raise StorageError(f"cannot use the index {self.path}: {error.strerror or error}") from error

    def _close(self) -> None:
        # SQLite checkpoints on close only as the sole connection, under its own exclusive lock.
        for db in self._readers:
            db.close()
        if self._writer:
            self._writer.close()
        if self._open_lock:
            self._open_lock.release()
        self._readers, self._writer, self._open_lock = [], None, None

    def _open(self, pragmas: tuple[str, ...]) -> sqlite3.Connection:
        db = connect(self.path)
        try:
            versions.is_current(db, self.path)  # refuses a stranger's database before anything is changed in it
            for pragma in pragmas:
                db.execute(f"PRAGMA {pragma}")
        except BaseException:
            db.close()
            raise
        return db


def _size(path: str) -> int:
    found = stamp_of(path)
    return found.size if found else 0
