"""The index's table of single values."""

import sqlite3
from typing import Any

DERIVATION = "derivation"  # the `schema.DERIVATION` that made the blocks
PROJECTIONS = "projections"  # each projection's version, as JSON
BACKFILL = "backfill"  # the projections that are being derived again, and the blocks that they still lack, as JSON
IDENTITY = "identity"  # new at each rebuild
UNINDEXED = "unindexed"  # since a rebuild, some stored blocks are in no projection
UNSCRUBBED = "unscrubbed"  # the earlier derivation whose redaction the blocks with no digest have been through
POLICY = "policy"  # the key of the policy that was last enforced
OMISSIONS = "omissions"  # the part of that key which says what is kept out
UNERASED = "unerased"  # where the bytes of removed text may still lie: `IN_PAGES` or `IN_LOG`
REREADING = "rereading"  # since an upgrade, what an earlier release stored is being replaced
FORGOTTEN_COPIED = "forgotten copied"  # a fork of a forgotten session has come, and may hold turns that have no trace
RECONCILED = "reconciled"  # the archive's state when it last agreed with the index
ARCHIVE_REVISION = "archive revision"  # of its file, as the last transaction left it
ARCHIVE_UNCHECKED = "archive unchecked"  # other hands have changed it since its blocks were checked
ARCHIVE_PURGED = "archive purged"  # whether it is known to obey the policy
ARCHIVE_FAULT = "archive fault"  # why the archive could not be used
ARCHIVE_TRIED = "archive tried"  # its file and the minute at that fault, so that not every query tries again
ARCHIVE_LOSSES = "archive losses"  # the number of its blocks that are damaged and have no other copy
UPDATED = "updated"

IN_PAGES, IN_LOG, OWED = "in pages", "in the log", "owed"


def setting(db: sqlite3.Connection, key: str, default: Any = 0) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else default


def set_setting(db: sqlite3.Connection, key: str, value: int | str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def owe_erasure(db: sqlite3.Connection) -> None:
    """Text was removed that must leave no byte, in the index or in the archive."""
    set_setting(db, UNERASED, IN_PAGES)
    set_setting(db, ARCHIVE_PURGED, OWED)
    set_setting(db, ARCHIVE_TRIED, "")


def owe_reconciling(db: sqlite3.Connection) -> None:
    """The archive and the index must be compared. With no value, it is owed already if there is an archive."""
    if setting(db, RECONCILED):
        set_setting(db, RECONCILED, OWED)
