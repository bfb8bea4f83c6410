"""What a projection is."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from agent_history_core.index.projections.content import BlockContent

Rows = TypeVar("Rows")


class Projection(ABC, Generic[Rows]):
    """Tables that follow from the blocks. An instance owns one transaction's changes to them.

    It lives in a module of its own with its named reads, so that all SQL on its tables is in one place.
    """

    name: ClassVar[str]
    version: ClassVar[int]  # raise it when `derive` or `schema` changes: it alone is then made again, from the blocks
    tables: ClassVar[tuple[str, ...]]
    schema: ClassVar[str]  # makes the tables. Each statement ends with a semicolon and a newline
    removes_by_block: ClassVar[bool] = False  # `remove` needs no rows, so none are derived for it

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    @staticmethod
    @abstractmethod
    def derive(block: BlockContent) -> Rows:
        """What a block adds. A pure function, whose result can be pickled."""

    @abstractmethod
    def add(self, block: int, rows: Rows) -> None: ...

    @abstractmethod
    def remove(self, block: int, rows: Rows) -> None:
        """Take out what `add` put in for the same rows. A block that changes is removed and added again."""

    @abstractmethod
    def check(self) -> list[str]:
        """For `status --verify`: what is inconsistent in its tables."""

    def retitle(self, session: int, title: str) -> None:
        """Called whenever a session is summed up, with the title that it was given, if any."""

    def is_full(self) -> bool:
        """Whether it holds back so much that all projections should be flushed now."""
        return False

    def flush(self) -> None:
        """Write what was held back. Called at least before each commit."""

    def purge(self) -> None:
        """Make sure that nothing that was removed is left in its tables, as it is in an FTS table's segments."""

    def faults(self, queries: dict[str, str]) -> list[str]:
        """For `check`: of some faults, each with a query that finds it, those that are found."""
        return [fault for fault, query in queries.items() if self.db.execute(query).fetchone()]


class BlockTable:
    """Owns the writes to a table whose first column is `block`. Rows are held back, since many go in faster."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self._db, self._name = db, name
        self._held: dict[int, Collection[tuple[Any, ...]]] = {}  # by block

    def add(self, block: int, rows: Collection[tuple[Any, ...]]) -> None:
        if rows:
            self._held[block] = rows

    def remove(self, block: int) -> None:
        self._held.pop(block, None)
        self._db.execute(f"DELETE FROM {self._name} WHERE block = ?", (block,))

    def flush(self) -> None:
        if rows := [(block, *row) for block, held in self._held.items() for row in held]:
            self._db.executemany(f"INSERT INTO {self._name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        self._held.clear()


class TableProjection(Projection[Sequence[tuple[Any, ...]]]):
    """The simple case: one table whose first column is `block`, and whose other columns `derive` gives, row by row."""

    removes_by_block = True

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        self._table = BlockTable(db, self.tables[0])

    def add(self, block: int, rows: Sequence[tuple[Any, ...]]) -> None:
        self._table.add(block, rows)

    def remove(self, block: int, rows: Sequence[tuple[Any, ...]]) -> None:
        self._table.remove(block)

    def flush(self) -> None:
        self._table.flush()

    def check(self) -> list[str]:
        strays = f"SELECT 1 FROM {self.tables[0]} WHERE block NOT IN (SELECT id FROM blocks)"
        return self.faults({f"a row of {self.tables[0]} has no block": strays})
