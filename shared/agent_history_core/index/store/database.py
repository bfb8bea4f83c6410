"""Connections to the index: one writer under an OS lock, and readers that never wait."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agent_history_core import locations
from agent_history_core.errors import CorruptError, StorageError
from agent_history_core.index.store import read_only, versions
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import NEVER, Deadline
from agent_history_core.system.files import FileLock, is_locked
from agent_history_core.system.stamps import stamp_of

_OLDEST_SQLITE = (3, 34)
_WANTED_CLOSED = "close.lock"  # held by a process that waits for all others to close the index
_IDLE_READERS = 2
_WAL_BYTES = 32 << 20
_STEPS_BETWEEN_CLOCK_READS = 200_000  # of SQLite's virtual machine: a few milliseconds
_READER_PRAGMAS = ("query_only = 1", "cache_size = -6000", "temp_store = MEMORY")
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


def _require_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise StorageError(f"this Python has SQLite {sqlite3.sqlite_version}, and {needed} or later is needed")


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "unsupported file format" in str(error)


def checkpoint(db: sqlite3.Connection, patience: float) -> bool:
    """Empty the write-ahead log. False if a reader still needs it after so many seconds."""
    db.execute(f"PRAGMA busy_timeout = {patience * 1000:.0f}")
    try:
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout = {timeouts.SQLITE_BUSY * 1000:.0f}")


class Database:
    """Owns the index file's connections and locks, and turns SQLite's errors into ours."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.damaged_path = locations.runtime_path(path, "damaged.sqlite")
        self._guard = threading.RLock()  # over the pool of connections
        self._readers: list[sqlite3.Connection] = []
        self._writer: sqlite3.Connection | None = None
        self._users = 0
        self._is_open = False
        self._open_lock: FileLock | None = None  # held, shared, while any connection is open, if it can be had
        self._has_shared_memory = False  # an ordinary connection has been opened
        self._unwritable: sqlite3.Error | None = None  # why the last reader had to do without shared memory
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
                self.require_writable()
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
                checkpoint(db, timeouts.CHECKPOINT)

    def copy_to(self, other: sqlite3.Connection) -> None:
        """The index as it is, in whatever format."""
        with self._using(), self._reader() as db:
            db.backup(other)

    def require_writable(self) -> None:
        """Raises if the last reader found that nothing can be written beside the index."""
        with self.translated():
            if self._unwritable:
                raise self._unwritable
            if self._open_lock is None or self._open_lock.is_read_only:
                self.lock("open.lock", timeouts.OPEN_LOCK, shared=True).release()

    def require_room_for_a_copy(self) -> None:
        """VACUUM would otherwise fill the disk to the last byte at each try."""
        import shutil

        if shutil.disk_usage(self.path).free < self.size():
            raise StorageError(f"there is no room on the disk to rewrite {self.path}")

    def size(self) -> int:
        return _size(self.path) + _size(self.path + "-wal")

    def close(self, idle_for: float = 0) -> bool:
        """Close the connections, unless they are in use. They reopen on demand. True if any were closed."""
        with self._guard:
            idle = self._is_idle(idle_for)
            if idle:
                self._close()
            return idle

    def rest(self, idle_for: float) -> bool:
        """Like `close`, but one reader stays, with all that it has prepared, and the log is emptied by hand.

        That one goes too if the file was replaced, or another process is waiting to set it aside.
        """
        if self._must_close():
            return self.close()
        if not self._is_idle(idle_for):
            return False
        if _size(self.path + "-wal"):
            with suppress(StorageError), self.writing(timeout=0) as db:
                db.commit()
                checkpoint(db, 0)
        with self._guard:
            if self._users:
                return False
            spare = [*self._readers[:-1], *filter(None, [self._writer])]
            self._readers, self._writer = self._readers[-1:], None
            for db in spare:
                db.close()
            return bool(spare)

    def _is_idle(self, seconds: float) -> bool:
        return self._is_open and not self._users and time.monotonic() - self._last_use >= seconds

    def _must_close(self) -> bool:
        try:
            is_replaced = self._current_inode() != self._inode
            return is_replaced or is_locked(locations.runtime_path(self.path, _WANTED_CLOSED))
        except OSError:
            return True

    def set_aside(self) -> None:
        """Move a damaged index out of the way, once no process has it open.

        Another thread or process may get there first and begin a new index. So after each wait, the inode is checked.
        """
        damaged, deadline = self._inode, Deadline(timeouts.SET_ASIDE)
        while self._is_open and self._inode == damaged and not deadline.has_passed():
            self.close()
            time.sleep(0.01)
        with self.translated(), self._guard:
            if self._current_inode() != damaged:
                return
            with (
                self.lock(_WANTED_CLOSED, timeouts.SET_ASIDE, shared=True),
                self.lock("open.lock", timeouts.SET_ASIDE),
                suppress(FileNotFoundError),
            ):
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
        """A connection in a transaction: from the pool, unless nothing can be written beside the index."""
        with self._guard:
            db = self._readers.pop() if self._readers else None
        try:
            db, self._unwritable = db or self._open(_READER_PRAGMAS), None
        except sqlite3.OperationalError as error:
            if self._has_shared_memory or not read_only.may_help(error):  # closing its reader would drop our locks
                raise
            self._unwritable = error
        with self._pooled(db) if db else read_only.reader(self.path, _READER_PRAGMAS) as reader:
            reader.execute("BEGIN")
            yield reader

    @contextmanager
    def _pooled(self, db: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
        try:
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
        with self.translated():
            with self._guard:
                if not self._users and self._is_open and self._current_inode() != self._inode:
                    self._close()  # someone deleted or replaced the file
                if not self._is_open:
                    _require_sqlite()
                    self._take_open_lock()
                    connect(self.path).close()
                    self._is_open, self._inode = True, self._current_inode()
                self._users += 1
            try:
                yield
            finally:
                with self._guard:
                    self._users, self._last_use = self._users - 1, time.monotonic()

    def _take_open_lock(self) -> None:
        """Where the lock's file cannot even be read, nobody has the index open to write it either."""
        try:
            self._open_lock = self._open_lock or self.lock("open.lock", timeouts.OPEN_LOCK, shared=True)
        except OSError:
            if not os.path.exists(self.path):
                raise
            self._open_lock = read_only.shared_lock(self.path, "open.lock", timeouts.OPEN_LOCK)

    @contextmanager
    def translated(self) -> Iterator[None]:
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
        self._is_open = self._has_shared_memory = False

    def _open(self, pragmas: tuple[str, ...]) -> sqlite3.Connection:
        db = connect(self.path)
        try:
            versions.is_current(db, self.path)  # refuses a stranger's database before anything is changed in it
            for pragma in pragmas:
                db.execute(f"PRAGMA {pragma}")
        except BaseException:
            db.close()
            raise
        self._has_shared_memory = True
        return db


def _size(path: str) -> int:
    found = stamp_of(path)
    return found.size if found else 0
