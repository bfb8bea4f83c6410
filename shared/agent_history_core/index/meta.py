"""The index's table of single values."""

import sqlite3
from typing import Any

DERIVATION = "derivation"  # the `schema.DERIVATION` that made the blocks
PROJECTIONS = "projections"  # each projection's version, as JSON
BACKFILL = "backfill"  # for each projection that is being derived again, the last block that it covers, as JSON
IDENTITY = "identity"  # new at each rebuild
UNINDEXED = "unindexed"  # since a rebuild, some stored blocks are in no projection
POLICY = "policy"  # the key of the policy that was last enforced
RECONCILED = "reconciled"  # the archive's state when it last agreed with the index
UPDATED = "updated"


def setting(db: sqlite3.Connection, key: str, default: Any = 0) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else default


def set_setting(db: sqlite3.Connection, key: str, value: int | str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))
