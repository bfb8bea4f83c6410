"""Whether an index is this release's, and making it so. Each kind of change costs only what it must."""

import os
import sqlite3
from typing import Any

import msgspec

from agent_history_core import locations
from agent_history_core.errors import NewerIndexError, StorageError
from agent_history_core.index import meta
from agent_history_core.index.meta import set_setting, setting
from agent_history_core.index.projections import all_projections
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.store import backfill, schema
from agent_history_core.sources import SOURCES

_FTS_PARTS = ("config", "content", "data", "docsize", "idx")


def newer_index(path: str) -> NewerIndexError:
    advice = "restart this agent, or upgrade agent-history-mcp if that does not help"
    return NewerIndexError(f"a later release wrote the index {path}; {advice}")


def reading_of(source: str) -> tuple[int, ...]:
    """The versions on which the turn keys and the message hashes of an agent's history depend."""
    return (schema.DERIVATION, SOURCES[source].version) if source in SOURCES else ()


def _numbers(db: sqlite3.Connection, key: str) -> dict[str, int]:
    numbers: dict[str, int] = msgspec.json.decode(setting(db, key, "{}"))
    return numbers


def _set_numbers(db: sqlite3.Connection, key: str, numbers: dict[str, int]) -> None:
    set_setting(db, key, msgspec.json.encode(numbers).decode())


def _our_projections() -> dict[str, int]:
    return {kind.name: kind.version for kind in all_projections()}


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])


def _is_empty(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone() is None


def is_current(db: sqlite3.Connection, path: str) -> bool:
    """False for an empty or an older index. Raises for a later release's, and for another program's database."""
    if _is_empty(db):
        return False
    if _pragma(db, "application_id") != schema.APPLICATION_ID:
        raise StorageError(f"{path} is another program's database; set {locations.INDEX_VARIABLE} to a new path")
    version = _pragma(db, "user_version")
    if version > schema.VERSION:
        raise newer_index(path)
    if version < schema.VERSION:
        return False
    derivation, stored, ours = setting(db, meta.DERIVATION), _numbers(db, meta.PROJECTIONS), _our_projections()
    if derivation > schema.DERIVATION or any(number > ours.get(name, 0) for name, number in stored.items()):
        raise newer_index(path)
    return derivation == schema.DERIVATION and stored == ours


def upgrade(db: sqlite3.Connection) -> None:
    if _is_empty(db):
        schema.statements(db, schema.STORED)
        db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    else:
        from agent_history_core.index.store.migrations import MIGRATIONS

        for version in range(_pragma(db, "user_version"), schema.VERSION):
            MIGRATIONS[version](db)
    db.execute(f"PRAGMA user_version = {schema.VERSION}")
    _drop_unowned_tables(db)
    derivation = setting(db, meta.DERIVATION)
    if derivation == schema.DERIVATION:
        _renew_projections(db)
        return
    _reset_projections(db)
    if derivation:
        _replace_earlier_reading(db, derivation)


def _replace_earlier_reading(db: sqlite3.Connection, derivation: int) -> None:
    """Have what is stored redacted, and each transcript read again. The revisions show later what has changed."""
    from agent_history_core.index.store import earlier_text

    earlier_text.begin(db, derivation)
    db.execute("UPDATE files SET stale = 1, source_version = 0")
    for key in (meta.POLICY, meta.OMISSIONS):
        set_setting(db, key, meta.OWED)
    set_setting(db, meta.REREADING, 1)


def _drop_unowned_tables(db: sqlite3.Connection) -> None:
    """Those of a projection that has renamed them, or is gone. No purge would reach the history in them."""
    derived = {table for kind in all_projections() for table in kind.tables}
    owned = {*schema.STORED_TABLES, *derived, *(f"{table}_{part}" for table in derived for part in _FTS_PARTS)}
    # By name, so that an FTS table goes before its parts.
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name"
    for (table,) in db.execute(query).fetchall():
        if table not in owned:
            _drop(db, table)


def _drop(db: sqlite3.Connection, table: str) -> None:
    """Some builds of SQLite overwrite each freed page, while all readers wait. Erasing is `enforcement`'s work."""
    overwrites = _pragma(db, "secure_delete")
    db.execute("PRAGMA secure_delete = 0")
    try:
        db.execute(f'DROP TABLE IF EXISTS "{table}"')
    finally:
        db.execute(f"PRAGMA secure_delete = {overwrites}")


def _renew_projections(db: sqlite3.Connection) -> None:
    """Empty each projection that is new or has changed. `Indexer.backfill` fills it from the stored blocks."""
    stored, unfinished = _numbers(db, meta.PROJECTIONS), backfill.load(db).projections
    renewed = [kind for kind in all_projections() if stored.get(kind.name) != kind.version or kind.name in unfinished]
    for kind in renewed:
        _empty(db, kind)
    _set_numbers(db, meta.PROJECTIONS, _our_projections())
    backfill.begin(db, [kind.name for kind in renewed])


def reset_derived(db: sqlite3.Connection) -> None:
    """Empty every projection and have every transcript read again. Stored text stays, for homes that are away."""
    _reset_projections(db)
    db.execute("UPDATE files SET stale = 1, revision = ''")


def _reset_projections(db: sqlite3.Connection) -> None:
    for kind in all_projections():
        _empty(db, kind)
    db.execute("UPDATE blocks SET inherited_mask = NULL, messages = 0")
    db.execute("UPDATE files SET messages = 0, retry = 0")
    db.execute("DELETE FROM side_files")
    db.execute("DELETE FROM meta WHERE key IN (?, ?)", (meta.RECONCILED, meta.BACKFILL))
    _set_numbers(db, meta.PROJECTIONS, _our_projections())
    set_setting(db, meta.DERIVATION, schema.DERIVATION)
    note_whether_unindexed(db)
    set_setting(db, meta.IDENTITY, os.urandom(8).hex())


def note_whether_unindexed(db: sqlite3.Connection) -> None:
    query = "SELECT EXISTS (SELECT 1 FROM blocks WHERE inherited_mask IS NULL)"
    set_setting(db, meta.UNINDEXED, db.execute(query).fetchone()[0])
    if not setting(db, meta.UNINDEXED):  # a block is redacted before it is indexed
        db.execute("DELETE FROM meta WHERE key = ?", (meta.UNSCRUBBED,))


def _empty(db: sqlite3.Connection, kind: type[Projection[Any]]) -> None:
    for table in kind.tables:
        _drop(db, table)
    schema.statements(db, kind.schema)
