"""status --verify: checking the database, and the index against its sources."""

import os
import sqlite3

import msgspec

from agent_history_core.errors import CorruptError
from agent_history_core.index.blocks import unpack
from agent_history_core.index.refresh.plan import Plan
from agent_history_core.index.refresh.reader import Checkpoint, checksum
from agent_history_core.index.store.database import setting
from agent_history_core.index.store.schema import TEXT_TABLES
from agent_history_core.index.store.store import Store
from agent_history_core.queries.status.logic import shown
from agent_history_core.queries.status.types import Problem
from agent_history_core.sources.formats.decoding import open_regular
from agent_history_core.system import zstd

_REBUILD = "Run `agent-history refresh --rebuild`."
_INCONSISTENCIES = {
    "a file's count is wrong": "files f WHERE messages != (SELECT total(messages) FROM blocks WHERE file = f.id)",
    "a file has no session": "files WHERE messages AND coalesce(session, 0) NOT IN (SELECT id FROM sessions)",
    "a block has no content": "blocks WHERE id NOT IN (SELECT block FROM contents)",
    "a block has no file": "blocks WHERE file NOT IN (SELECT id FROM files)",
    "an entity's count is wrong": "entities e WHERE blocks != (SELECT count(*) FROM mentions WHERE entity = e.id)",
    "a mention has no block": "mentions WHERE block NOT IN (SELECT id FROM blocks)",
}


def verify(store: Store, plan: Plan) -> list[Problem]:
    with store.database.reading() as db:
        if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise CorruptError(f"the index is damaged ({verdict})")
        faults = [fault for fault, rows in _INCONSISTENCIES.items() if db.execute(f"SELECT 1 FROM {rows}").fetchone()]
        for (payload,) in db.execute("SELECT payload FROM contents"):
            unpack(payload)
        differing = _differing(db, plan)
    with store.database.writing(timeout=30) as db:
        for table in TEXT_TABLES:
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
        archive_faults = store.archive.problems() if store.archive.exists() else []
        indexed, expected = sum(_rows(db, table) for table in TEXT_TABLES), setting(db, "passages")
    faults += [f"the text index has {indexed} passages, not {expected}"] if indexed != expected else []
    problems = [Problem("database", f"the index is inconsistent: {fault}", _REBUILD) for fault in faults]
    problems += [
        Problem("archive", f"the archive is damaged: {f}", "Restore it from a backup.") for f in archive_faults
    ]
    if differing:
        problems.append(
            Problem("differs", f"{len(differing)} files differ from what was indexed", _REBUILD, differing[:20])
        )
    if behind := [shown(path) for path in (*(found.path for found, _ in plan.changed), *plan.removed)]:
        problems.append(
            Problem("behind", f"{len(behind)} changes are not indexed yet", "Run `agent-history refresh`.", behind[:20])
        )
    return problems


def _rows(db: sqlite3.Connection, table: str) -> int:
    """FTS5's own count of its rows: the varint that opens its averages record."""
    count = 0
    for byte in db.execute(f"SELECT block FROM {table}_data WHERE id = 1").fetchone()[0]:
        count = count << 7 | byte & 127
        if byte < 128:
            break
    return count


def _differing(db: sqlite3.Connection, plan: Plan) -> list[str]:
    """The files that look unchanged, though their bytes are not the ones that were read."""
    differing, pending = [], {found.path for found, _ in plan.changed}
    for stored, data in db.execute("SELECT path, data FROM files JOIN checkpoints ON file = id"):
        path, at = os.fsdecode(stored), msgspec.msgpack.decode(data, type=Checkpoint)
        if path in plan.seen and path not in pending:
            try:
                with open_regular(path) as file:
                    if checksum(zstd.ZstdFile(file) if path.endswith(".zst") else file, at.offset) != at.checksum:
                        differing.append(shown(path))
            except (OSError, EOFError, zstd.ZstdError):
                continue  # reported as unreadable or damaged already
    return differing
