"""Reading the packed copies of posting lists that `projections/packing.py` keeps."""

import sqlite3
from functools import cached_property

from agent_history_core.errors import CorruptError
from agent_history_core.index import posting_lists
from agent_history_core.system.arrays import Integers, np


def matching(db: sqlite3.Connection, table: str, match: str) -> Integers:
    """What an FTS5 table itself finds."""
    return posting_lists.parsed(db.execute(f"SELECT group_concat(rowid) FROM {table}(?)", (match,)).fetchone()[0])


class PackedLists:
    """The copies in one state of the index, each brought up to date."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, term: str) -> Integers | None:
        """None if the term has no copy."""
        found = self._db.execute("SELECT postings FROM packed_lists WHERE term = ?", (term,)).fetchone()
        if found is None:
            return None
        try:
            rows = posting_lists.unpack(found[0])
        except (TypeError, ValueError) as error:
            raise CorruptError(f"the index is damaged ({error})") from error
        if not self._has_changes:
            return rows
        added = matching(self._db, "added_passages", f'"{term}"')
        return posting_lists.union([posting_lists.without(rows, self._removed), added])

    def faults(self) -> list[str]:
        for (term,) in self._db.execute("SELECT term FROM packed_lists").fetchall():
            rows = self.get(term)
            if rows is None or not np.array_equal(rows, matching(self._db, "passages", f'"{term}"')):
                return ["a packed posting list differs from the text index"]
        return []

    @cached_property
    def _has_changes(self) -> bool:
        return self._db.execute("SELECT 1 FROM changed_passages").fetchone() is not None

    @cached_property
    def _removed(self) -> Integers:
        query = "SELECT group_concat(id) FROM changed_passages WHERE was_removed"
        return posting_lists.parsed(self._db.execute(query).fetchone()[0])
