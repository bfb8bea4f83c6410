"""Reading the index where nothing can be written beside it: a read-only mount, a sandbox, a full disk.

SQLite's readers of a write-ahead log share memory through a file, which they must be able to make.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from agent_history_core import locations
from agent_history_core.errors import BusyError, StorageError
from agent_history_core.system import timeouts
from agent_history_core.system.files import FileLock
from agent_history_core.system.stamps import stamp_of

_CANNOT_WRITE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)
_WITHOUT_LOCKS = "win32-none" if os.name == "nt" else "unix-none"


def may_help(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _CANNOT_WRITE


def shared_lock(index: str, name: str, timeout: float) -> FileLock | None:
    try:
        return FileLock(locations.runtime_path(index, name), timeout, shared=True, read_only=True)
    except OSError:
        return None


@contextmanager
def reader(index: str, pragmas: tuple[str, ...]) -> Iterator[sqlite3.Connection]:
    """SQLite cannot tell a writer elsewhere of this reader, so it holds the write lock, shared, while it reads."""
    with ExitStack() as held:
        with suppress(BusyError):
            if lock := shared_lock(index, "write.lock", timeouts.WRITE_LOCK):
                held.enter_context(lock)
        before = stamp_of(index)
        db = held.enter_context(closing(_connect(index)))
        try:
            for pragma in pragmas:
                db.execute(f"PRAGMA {pragma}")
            yield db
        finally:
            if stamp_of(index) != before:  # whatever was read, or seemed damaged, proves nothing
                raise StorageError(f"another process wrote the index {index} while it was being read; try again")


def _connect(index: str) -> sqlite3.Connection:
    from pathlib import Path

    log = stamp_of(index + "-wal")
    options = f"vfs={_WITHOUT_LOCKS}" if log and log.size else "immutable=1"
    db = sqlite3.connect(f"{Path(index).absolute().as_uri()}?mode=ro&{options}", uri=True, isolation_level=None)
    db.execute("PRAGMA locking_mode = EXCLUSIVE")  # which keeps the log's own index in this process's memory
    return db
