"""Checking the stores against themselves, for `status --verify`."""

import os
from typing import NamedTuple

from agent_history_core.errors import CorruptError
from agent_history_core.index.blocks import unpack
from agent_history_core.index.projections import all_projections
from agent_history_core.index.store import archive_upkeep
from agent_history_core.index.store.archive import Damage
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.store import Store
from agent_history_core.system import timeouts

_INCONSISTENCIES = {
    "a file's count is wrong": "files WHERE messages != (SELECT total(messages) FROM blocks WHERE file = files.id)",
    "a file has no session": "files WHERE messages AND coalesce(session, 0) NOT IN (SELECT id FROM sessions)",
    "a block has no content": "blocks WHERE id NOT IN (SELECT block FROM contents)",
    "a block has no file": "blocks WHERE file NOT IN (SELECT id FROM files)",
}


class Evidence(NamedTuple):
    """What shows whether a transcript is still the one that was read: its cursor, or else its blocks' digests."""

    cursor: bytes | None
    digests: list[int]


def stored_faults(snapshot: Snapshot) -> list[str]:
    """What is inconsistent in the stored tables. Raises CorruptError for damage."""
    db = snapshot.db
    if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise CorruptError(f"the index is damaged ({verdict})")
    for (payload,) in db.execute("SELECT payload FROM contents"):
        unpack(payload)
    return [fault for fault, rows in _INCONSISTENCIES.items() if db.execute(f"SELECT 1 FROM {rows}").fetchone()]


def projection_and_archive_faults(store: Store) -> tuple[list[str], Damage]:
    """These need the write lock: FTS5's own check is a write, and the archive has no other guard."""
    with store.database.writing(timeouts.MAINTENANCE_LOCK) as db:
        projections = [fault for kind in all_projections() for fault in kind(db).check()]
        return projections, archive_upkeep.check(store.archive, db)


def evidence(snapshot: Snapshot, path: str) -> Evidence | None:
    """None if the index does not claim to hold the transcript as it is."""
    row = snapshot.db.execute(
        "SELECT id, cursor FROM files LEFT JOIN checkpoints ON file = id"
        " WHERE path = ? AND NOT omitted AND NOT failures AND (cursor IS NOT NULL OR NOT blanked)",
        (os.fsencode(path),),
    ).fetchone()
    if not row:
        return None
    file, cursor = row
    digests = snapshot.db.execute("SELECT digest FROM blocks WHERE file = ? ORDER BY seq", (file,))
    return Evidence(cursor, [digest for (digest,) in digests])
