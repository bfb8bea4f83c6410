"""`queries.history.History` as 0.1.0 had it: made from a connection, and open to SQL."""

import sqlite3

from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common import history

_REFS = (
    "SELECT b.id, b.file, b.seq, b.turn, b.started, b.only_consulted, f.session, f.agent,"
    " f.turn_base + b.turn_shift, f.archived, s.sid"
    " FROM blocks b JOIN files f ON f.id = b.file JOIN sessions s ON s.id = f.session WHERE b.messages AND "
)


class History(history.History):
    """A request's view of the index, over a connection from `Database.reading`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(Snapshot(db))
        self.db = db

    def select(self, condition: str, *values: int | str) -> list[BlockRef]:
        """The blocks that pass a condition on `b`, `f` and `s`: the block, its transcript and its session."""
        return list(map(BlockRef._make, self.db.execute(_REFS + condition, values)))
