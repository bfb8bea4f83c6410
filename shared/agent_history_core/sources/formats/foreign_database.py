"""Reading another program's SQLite database: without writing, without holding it up, and only some of its tables."""

import errno
import os
import sqlite3
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from agent_history_core.sources.events import Facts
from agent_history_core.sources.formats.decoding import decode_document, refuse_credentials, unusable
from agent_history_core.sources.interface import NotReadyError
from agent_history_core.system import limits, timeouts
from agent_history_core.system.stamps import stamp_of

_TRANSACTION_BYTES = 4 << 20  # a reader keeps the owner from reusing its log, so each transaction is short
_PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_READONLY)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
Connection = sqlite3.Connection


class Cell(NamedTuple):
    """Where one JSON value lies: a query that gives it, and that query's parameters."""

    query: str
    parameters: tuple[object, ...]


class ForeignDatabase:
    """Opens a connection for each transaction and keeps none, so that its owner can always tidy up."""

    def __init__(self, path: str, tables: Collection[str]) -> None:
        self.path = path
        self._real_path = os.path.realpath(path)
        self._tables = tables

    def files(self) -> list[str]:
        """Those that change with a commit."""
        return [self._real_path, self._real_path + "-wal"]

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Raises NotReadyError while it is locked or half written, and OSError if it cannot be read."""
        refuse_credentials(self.path)
        if not stat.S_ISREG(os.stat(self.path).st_mode):
            raise OSError(errno.EINVAL, "not a regular file", self.path)
        before, is_open = stamp_of(self.path), self._has_side_file("-wal") or self._has_side_file("-journal")
        failure = None
        try:
            with closing(self._connect(is_open)) as db:
                db.execute("BEGIN")
                yield db
        except sqlite3.Error as error:
            failure = self._translated(error)
        if not is_open and stamp_of(self.path) != before:
            raise NotReadyError(f"{self.path} is being written")
        if failure:
            raise failure

    def values(self, cells: Iterable[Cell], facts: Facts) -> Iterator[tuple[Any, int]]:
        """Each cell's decoded value and its size, in order. One that is gone, damaged or too large is None."""
        remaining = iter(cells)
        while fetched := self._fetch_some(remaining, facts):
            for data in fetched:
                yield _decoded(data, facts), len(data or b"")

    def _fetch_some(self, cells: Iterator[Cell], facts: Facts) -> list[bytes | None]:
        fetched: list[bytes | None] = []
        room = _TRANSACTION_BYTES
        with self.transaction() as db:
            db.text_factory = bytes
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.LINE_BYTES)
            while room > 0 and (cell := next(cells, None)):
                try:
                    row = db.execute(*cell).fetchone()
                except sqlite3.DataError:
                    facts.oversized += 1
                    row = None
                data = row[0] if row and isinstance(row[0], bytes) else None
                fetched.append(data)
                room -= len(data or b"")
        return fetched

    def _has_side_file(self, ending: str) -> bool:
        return os.path.exists(self._real_path + ending)

    def _connect(self, is_open: bool) -> Connection:
        """Even a read-only connection makes side files and writes to one. So a database that nobody has open is read
        without locks, and checked afterwards; and one that is open, through a read-only view of its owner's locks.
        """
        options = "mode=ro"
        if not is_open:
            options += "&immutable=1"
        elif self._has_side_file("-shm"):
            options += "&readonly_shm=1"
        uri = f"{Path(self._real_path).as_uri()}?{options}"
        db = sqlite3.connect(uri, uri=True, timeout=timeouts.FOREIGN_LOCK, isolation_level=None)
        db.text_factory = lambda data: data.decode(errors="replace")
        db.set_authorizer(self._authorize)
        return db

    def _authorize(self, action: int, table: str | None, *_: str | None) -> int:
        """Accounts and credentials lie in the same file. SQLite itself refuses to read a table that is not named."""
        if action == sqlite3.SQLITE_READ and table != "sqlite_master" and table not in self._tables:
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    def _translated(self, error: sqlite3.Error) -> Exception:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _PASSING:
            return NotReadyError(f"{self.path} is locked")
        if code in _DAMAGE:
            return unusable(self.path, "the database is damaged")
        if code == sqlite3.SQLITE_ERROR:
            return OSError(errno.EINVAL, f"its format is unknown to this release: {error}", self.path)
        return OSError(errno.EIO, str(error), self.path)


def table_names(db: Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _decoded(data: bytes | None, facts: Facts) -> Any:
    if data is None:
        return None
    try:
        return decode_document(data)
    except ValueError:
        facts.damaged += 1
        return None
