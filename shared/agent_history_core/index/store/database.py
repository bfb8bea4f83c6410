"""Connections to the index: one writer under an OS lock, and readers that never wait."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from agent_history_core import locations
from agent_history_core.errors import CorruptError, NewerIndexError, StorageError
from agent_history_core.index.store import schema
from agent_history_core.system.files import FileLock

LOCK_SECONDS = 2.0
_IDLE_READERS = 4
_WAL_BYTES = 32 << 20


def statements(db: sqlite3.Connection, script: str) -> None:
    """Run a script inside the open transaction, which `executescript` would commit."""
    for statement in script.split(";\n"):
        db.execute(statement)


def setting(db: sqlite3.Connection, key: str, default: Any = 0) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else default


def set_setting(db: sqlite3.Connection, key: str, value: int | str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def connect(path: str) -> sqlite3.Connection:
    if not os.path.exists(path):  # Never open an existing one: closing it would drop SQLite's locks.
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    return sqlite3.connect(path, timeout=5, isolation_level=None, check_same_thread=False)


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "unsupported file format" in str(error)


def reset_derived(db: sqlite3.Connection) -> None:
    """Empty the derived tables and have every file read again. Stored text stays, for roots that are away."""
    for table in schema.DERIVED_TABLES:
        db.execute(f"DROP TABLE IF EXISTS {table}")
    statements(db, schema.DERIVED)
    db.execute("UPDATE blocks SET skip = NULL, messages = 0")
    db.execute("UPDATE files SET stale = 1, signature = '', messages = 0, retry = 0")
    db.execute("DELETE FROM side_files")
    db.execute("DELETE FROM meta WHERE key IN ('passages', 'reconciled')")
    set_setting(db, "derivation", schema.DERIVATION)
    set_setting(db, "unindexed", db.execute("SELECT EXISTS (SELECT 1 FROM blocks)").fetchone()[0])
    set_setting(db, "identity", os.urandom(8).hex())


class Database:
    def __init__(self, path: str) -> None:
        self.path = path
        self.damaged_path = locations.runtime_path(path, "damaged.sqlite")
        self.waiting = 0  # threads that want the write lock
        self._guard = threading.RLock()
        self._readers: list[sqlite3.Connection] = []
        self._writer: sqlite3.Connection | None = None
        self._users = 0
        self._in_use: FileLock | None = None  # held, shared, while any connection is open
        self._inode = 0
        self._last_use = 0.0

    def lock(self, name: str, timeout: float = 0, shared: bool = False) -> FileLock:
        try:
            return FileLock(locations.runtime_path(self.path, name), timeout, shared)
        except FileNotFoundError:
            locations.make_runtime_folder(self.path)
            return FileLock(locations.runtime_path(self.path, name), timeout, shared)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A consistent snapshot."""
        with self._using():
            with self._guard:
                db = self._readers.pop() if self._readers else None
            db = db or self._open_reader()
            try:
                db.execute("BEGIN")
                if not self._is_current(db):
                    db.rollback()
                    with self.writing(timeout=30):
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
    def writing(self, timeout: float = LOCK_SECONDS) -> Iterator[sqlite3.Connection]:
        """A transaction under the write lock, which also covers the WAL checkpoint that a commit may run."""
        with self._using(), self._write_lock(timeout):
            db = self._writer = self._writer or self._open_writer()
            try:
                db.execute("BEGIN IMMEDIATE")
                if not self._is_current(db):
                    _upgrade(db)
                    db.commit()
                    db.execute("BEGIN IMMEDIATE")
                yield db
                db.commit()
            finally:
                db.rollback()
            if self._size("-wal") > 2 * _WAL_BYTES:  # readers kept it from being reused
                db.execute("PRAGMA busy_timeout = 500")
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                db.execute("PRAGMA busy_timeout = 5000")

    def size(self) -> int:
        return self._size("") + self._size("-wal")

    def close(self, idle_for: float = 0) -> bool:
        """Close the connections, unless they are in use. They reopen on demand. True if any were closed."""
        with self._guard:
            idle = bool(self._in_use) and not self._users and time.monotonic() - self._last_use >= idle_for
            if idle:
                self._close()
            return idle

    def set_aside(self) -> None:
        """Move a damaged index out of the way, once no process has it open."""
        damaged, deadline = self._inode, time.monotonic() + 10
        while self._in_use and self._inode == damaged and time.monotonic() < deadline:
            self.close()
            time.sleep(0.01)
        with self._translated(), self._guard:
            if self._current_inode() != damaged:
                return
            with self.lock("open.lock", 10), suppress(FileNotFoundError):
                if self._current_inode() == damaged:
                    for ending in ("-wal", "-shm"):
                        with suppress(FileNotFoundError):
                            os.remove(self.path + ending)
                    os.replace(self.path, self.damaged_path)
                    os.utime(self.damaged_path)

    def _size(self, ending: str) -> int:
        try:
            return os.stat(self.path + ending).st_size
        except OSError:
            return 0

    def _current_inode(self) -> int:
        try:
            return os.stat(self.path).st_ino
        except FileNotFoundError:
            return 0

    def _write_lock(self, timeout: float) -> FileLock:
        with self._guard:
            self.waiting += 1
        try:
            return self.lock("write.lock", timeout)
        finally:
            with self._guard:
                self.waiting -= 1

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._translated():
            with self._guard:
                if not self._users and self._in_use and self._current_inode() != self._inode:
                    self._close()  # someone deleted or replaced the file
                if not self._in_use:
                    self._in_use = self.lock("open.lock", 15, shared=True)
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
        for db in [*self._readers, *filter(None, [self._writer])]:
            db.close()
        if self._in_use:
            self._in_use.release()
        self._readers, self._writer, self._in_use = [], None, None

    def _open(self, *pragmas: str) -> sqlite3.Connection:
        db = connect(self.path)
        try:
            self._is_current(db)  # refuses a stranger's database before anything is changed in it
            for pragma in pragmas:
                db.execute(f"PRAGMA {pragma}")
        except BaseException:
            db.close()
            raise
        return db

    def _open_reader(self) -> sqlite3.Connection:
        return self._open("query_only = 1", "cache_size = -12000", "temp_store = MEMORY")

    def _open_writer(self) -> sqlite3.Connection:
        return self._open(
            "page_size = 8192",
            "journal_mode = WAL",
            "synchronous = NORMAL",
            "cache_size = -24000",
            "wal_autocheckpoint = 2000",
            f"journal_size_limit = {_WAL_BYTES}",
        )

    def _is_current(self, db: sqlite3.Connection) -> bool:
        owner, version, tables = db.execute(
            "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not tables:
            return False
        if owner != schema.APPLICATION_ID:
            raise StorageError(
                f"{self.path} is another program's database; set {locations.INDEX_VARIABLE} to a new path"
            )
        derivation = setting(db, "derivation") if version <= schema.VERSION else 0
        if version > schema.VERSION or derivation > schema.DERIVATION:
            raise NewerIndexError(f"a later release wrote the index {self.path}; upgrade agent-history-mcp")
        return bool(version == schema.VERSION and derivation == schema.DERIVATION)


def _upgrade(db: sqlite3.Connection) -> None:
    if db.execute("SELECT 1 FROM sqlite_master").fetchone():
        for version in range(db.execute("PRAGMA user_version").fetchone()[0], schema.VERSION):
            statements(db, schema.MIGRATIONS[version])
    else:
        statements(db, schema.STORED)
        db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {schema.VERSION}")
    reset_derived(db)
