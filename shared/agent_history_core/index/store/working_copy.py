"""A copy of the index in memory, for when the file must be changed before it may answer, and cannot be."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from agent_history_core.index.policy import Policy
from agent_history_core.index.store import versions
from agent_history_core.index.store.database import Database
from agent_history_core.index.store.enforcement import apply_policy
from agent_history_core.index.store.writer import Writer
from agent_history_core.system.deadline import NEVER


@contextmanager
def working_copy(database: Database, policy: Policy) -> Iterator[sqlite3.Connection]:
    """In this release's format, and without what the policy omits. No transcript is read."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db, database.translated():
        database.copy_to(db)
        db.execute("PRAGMA temp_store = MEMORY")
        db.execute("BEGIN")
        if not versions.is_current(db, database.path):
            versions.upgrade(db)
        writer = Writer(db, policy)
        apply_policy(writer)
        for (file,) in db.execute("SELECT DISTINCT file FROM blocks WHERE inherited_mask IS NULL").fetchall():
            writer.reindex(file)
        writer.backfill(NEVER)
        writer.finish()
        versions.note_whether_unindexed(db)
        yield db
