"""The opt-in archive: redacted copies of transcripts, in a store that no rebuild touches.

Each reading of a file from its start is one *copy*. A copy that the index no longer has as a live file is
served as an archived file, and the rule for forks hides whatever a live file holds too.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from typing import Any

import msgspec

from agent_history_core.errors import StorageError
from agent_history_core.index.blocks import StoredBlock, links, pack, unpack
from agent_history_core.index.policy import Policy
from agent_history_core.index.refresh.assembly import OPEN_BLOCKS
from agent_history_core.index.refresh.reader import Checkpoint
from agent_history_core.index.store.database import connect, is_damage, statements
from agent_history_core.index.store.sessions import decode_facts
from agent_history_core.index.store.writer import Writer, stored_blocks, untitled
from agent_history_core.locations import archive_path

APPLICATION_ID = 0x41484D41  # "AHMA"
VERSION = 1
_SCHEMA = f"""
CREATE TABLE copies (
    id INTEGER PRIMARY KEY, generation TEXT NOT NULL UNIQUE, source TEXT NOT NULL, session TEXT NOT NULL,
    title TEXT NOT NULL, offset INT NOT NULL, blocks INT NOT NULL, facts BLOB NOT NULL
);
CREATE TABLE blocks (
    copy INT NOT NULL, seq INT NOT NULL, turn INT NOT NULL, lead INT NOT NULL, time INT NOT NULL,
    branch TEXT NOT NULL, cwd TEXT NOT NULL, chain BLOB NOT NULL, payload BLOB NOT NULL, PRIMARY KEY (copy, seq)
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION}"""
_BLOCK = "seq, turn, lead, time, branch, cwd, chain, payload"
_RESTORED_PER_BATCH = 2 << 20


class Archive:
    """Used only under the index's write lock, so it has one connection at a time."""

    def __init__(self, index: str, enabled: bool) -> None:
        self.path, self.enabled = archive_path(index), enabled

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def state(self) -> str:
        """Changes when the archive is turned on or off, or when its file is put there by other hands."""
        return f"{self.enabled} {os.stat(self.path).st_ino}" if self.exists() else "wanted" * self.enabled

    @contextmanager
    def _open(self) -> Iterator["_Store"]:
        store = _Store(self.path)
        with closing(store):
            store.prepare()
            yield store
            store.run("COMMIT")

    def save(self, index: sqlite3.Connection, files: list[int]) -> None:
        """Bring the copies of these live files up to date."""
        if self.enabled and files:
            with self._open() as store:
                for file in files:
                    _save(store, index, file)

    def unsaved(self, index: sqlite3.Connection) -> list[int]:
        if not self.enabled:
            return []
        with self._open() as store:
            saved = dict(store.run("SELECT generation, offset FROM copies"))
        rows = index.execute("SELECT id, generation, offset FROM files WHERE session AND NOT archived")
        return [file for file, generation, offset in rows if saved.get(generation) != offset]

    def restore(self, writer: Writer) -> bool:
        """Give the index some of the copies that it lacks. True if there may be more."""
        if not self.exists():
            return False
        index, room = writer.db, _RESTORED_PER_BATCH
        held = dict(index.execute("SELECT generation, archived * id FROM files WHERE session").fetchall())
        with self._open() as store:
            for copy, generation, source, session in store.run("SELECT id, generation, source, session FROM copies"):
                if held.get(generation) == 0 or (generation in held and not _has_live(index, session)):
                    continue
                if self.enabled and _is_superseded(store, index, copy, session):
                    store.delete(copy)
                    if generation in held:
                        writer.remove(held[generation])
                elif generation not in held:
                    room -= _restore(store, writer, copy, generation, source)
                    if room < 0:
                        return True
        return False

    def purge(self, policy: Policy) -> None:
        """Remove what the policy omits, from every byte of the file."""
        if not self.exists():
            return
        with self._open() as store:
            for copy, source, facts in store.run("SELECT id, source, facts FROM copies"):
                if policy.omissions.covers(source, decode_facts(facts)):
                    store.delete(copy)
            for row, copy, lead in store.run("SELECT rowid, copy, lead FROM blocks") if policy.traces else []:
                if lead in policy.traces:
                    [(chain, payload, facts)] = store.run(
                        "SELECT chain, payload, facts FROM blocks, copies WHERE blocks.rowid = ? AND id = copy", row
                    )
                    if (kept := policy.blank(lead, chain, messages := unpack(payload))) != messages:
                        store.run("UPDATE blocks SET payload = ? WHERE rowid = ?", pack(kept), row)
                        store.run("UPDATE copies SET title = '', facts = ? WHERE id = ?", untitled(facts), copy)

    def problems(self) -> list[str]:
        with self._open() as store:
            return [text for (text,) in store.run("PRAGMA integrity_check(3)") if text != "ok"]


class _Store:
    """The archive's connection. Its errors are its own, so damage here is never taken for damage to the index."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._db = connect(path)

    def prepare(self) -> None:
        self.run("PRAGMA secure_delete = ON")
        self.run("BEGIN")
        [(owner, version)] = self.run("SELECT * FROM pragma_application_id, pragma_user_version")
        if not self.run("SELECT 1 FROM sqlite_master LIMIT 1"):
            statements(self._db, _SCHEMA)
        elif owner != APPLICATION_ID or version > VERSION:
            raise StorageError(f"{self._path} is not an archive that this release can use; upgrade agent-history-mcp")

    def run(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            advice = "restore it from a backup or move it away" if is_damage(error) else "indexing waits until it can"
            raise StorageError(f"cannot use the archive {self._path}: {error}; {advice}") from error

    def delete(self, copy: int) -> None:
        self.run("DELETE FROM blocks WHERE copy = ?", copy)
        self.run("DELETE FROM copies WHERE id = ?", copy)

    def close(self) -> None:
        self._db.close()


def _save(store: _Store, index: sqlite3.Connection, file: int) -> None:
    row = index.execute(
        "SELECT generation, f.source, sid, CASE WHEN EXISTS (SELECT 1 FROM titles WHERE rowid = s.id) THEN title"
        " ELSE name END, offset, facts, data FROM files f JOIN sessions s ON s.id = session"
        " JOIN checkpoints ON file = f.id WHERE f.id = ?",
        (file,),
    ).fetchone()
    if not row:
        return
    generation, source, session, title, offset, facts, checkpoint = row
    saved = store.run("SELECT id, blocks FROM copies WHERE generation = ?", generation)
    copy, start = (saved[0][0], saved[0][1] - OPEN_BLOCKS) if saved else (None, 0)
    count = msgspec.msgpack.decode(checkpoint, type=Checkpoint).position.blocks
    values = (copy, generation, source, session, title, offset, count, facts)
    [(copy,)] = store.run("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id", *values)
    store.run("DELETE FROM blocks WHERE copy = ? AND seq >= ?", copy, start)
    for block in stored_blocks(index, file, start):
        store.run("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", copy, *msgspec.structs.astuple(block))


def _has_live(index: sqlite3.Connection, session: str) -> bool:
    query = "SELECT 1 FROM sessions s JOIN files f ON f.session = s.id WHERE sid = ? AND NOT f.archived"
    return index.execute(query, (session,)).fetchone() is not None


def _is_superseded(store: _Store, index: sqlite3.Connection, copy: int, session: str) -> bool:
    """Whether a live file of the session, and so its own copy, holds every message of this one."""
    rows = store.run("SELECT lead, chain FROM blocks WHERE copy = ? ORDER BY seq", copy)
    for lead, turn in groupby(rows, key=lambda row: row[0]):
        chains = index.execute(
            "SELECT chain FROM blocks b JOIN contents ON block = b.id JOIN files f ON f.id = file"
            " JOIN sessions s ON s.id = session WHERE lead = ? AND sid = ? AND NOT f.archived",
            (lead, session),
        )
        if not set(links(b"".join(row[0] for row in chains))).issuperset(links(b"".join(row[1] for row in turn))):
            return False
    return True


def _restore(store: _Store, writer: Writer, copy: int, generation: str, source: str) -> int:
    [(title, facts)] = store.run("SELECT title, facts FROM copies WHERE id = ?", copy)
    file = writer.file(f"archive:{generation}".encode(), (source, ""))
    writer.db.execute("UPDATE files SET archived = 1, generation = ? WHERE id = ?", (generation, file))
    writer.describe(file, source, decode_facts(facts), title)
    size = 0
    for (seq,) in store.run("SELECT seq FROM blocks WHERE copy = ? ORDER BY seq", copy):
        block = StoredBlock(*store.run(f"SELECT {_BLOCK} FROM blocks WHERE copy = ? AND seq = ?", copy, seq)[0])
        writer.put(file, block, None)
        size += len(block.payload)
    return size
