"""The archive's own database: its format, and its named reads and writes."""

import sqlite3
from typing import Any, NamedTuple

import msgspec

from agent_history_core.errors import StorageError
from agent_history_core.index.blocks import StoredBlock
from agent_history_core.index.store.database import connect, is_damage
from agent_history_core.index.store.schema import statements

APPLICATION_ID = 0x41484D41  # "AHMA"
VERSION = 1
# Three columns keep the names that the format was released with: `offset` is the token of the last slice that the
# copy has, `lead` a block's turn key, and `chain` its message hashes.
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


class Copy(NamedTuple):
    """One generation of a transcript."""

    id: int | None  # none until it is written
    generation: str
    source: str
    session: str
    title: str
    token: int
    blocks: int
    facts: bytes


class BlockKeys(NamedTuple):
    """A block without its text."""

    seq: int
    turn_key: int
    message_hashes: bytes


class ArchiveFile:
    """One transaction on the archive. Its errors are its own, so damage here is never taken for damage to the index."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._db = connect(path)

    def begin(self) -> None:
        self._run("PRAGMA secure_delete = ON")
        self._run("BEGIN")
        [(owner, version)] = self._run("SELECT * FROM pragma_application_id, pragma_user_version")
        if not self._run("SELECT 1 FROM sqlite_master LIMIT 1"):
            statements(self._db, _SCHEMA)
        elif owner != APPLICATION_ID or version > VERSION:
            raise StorageError(f"{self._path} is not an archive that this release can use; upgrade agent-history-mcp")

    def commit(self) -> None:
        self._run("COMMIT")

    def close(self) -> None:
        self._db.close()

    def _run(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            advice = "restore it from a backup or move it away" if is_damage(error) else "indexing waits until it can"
            raise StorageError(f"cannot use the archive {self._path}: {error}; {advice}") from error

    def copies(self) -> list[Copy]:
        return list(map(Copy._make, self._run("SELECT * FROM copies")))

    def copy_of(self, generation: str) -> Copy | None:
        return next(map(Copy._make, self._run("SELECT * FROM copies WHERE generation = ?", generation)), None)

    def put_copy(self, copy: Copy) -> int:
        self._run("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *copy)
        return int(self._run("SELECT last_insert_rowid()")[0][0])

    def delete(self, copy: int | None) -> None:
        self.delete_blocks(copy, 0)
        self._run("DELETE FROM copies WHERE id = ?", copy)

    def block_keys(self, copy: int | None) -> list[BlockKeys]:
        return list(
            map(BlockKeys._make, self._run("SELECT seq, lead, chain FROM blocks WHERE copy = ? ORDER BY seq", copy))
        )

    def block(self, copy: int | None, seq: int) -> StoredBlock:
        select = "SELECT seq, turn, lead, time, branch, cwd, chain, payload FROM blocks WHERE copy = ? AND seq = ?"
        return StoredBlock(*self._run(select, copy, seq)[0])

    def put_block(self, copy: int | None, block: StoredBlock) -> None:
        self._run(
            "INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", copy, *msgspec.structs.astuple(block)
        )

    def delete_blocks(self, copy: int | None, start: int) -> None:
        self._run("DELETE FROM blocks WHERE copy = ? AND seq >= ?", copy, start)

    def damage(self) -> list[str]:
        return [text for (text,) in self._run("PRAGMA integrity_check(3)") if text != "ok"]
