"""The archive's own database: its format, and its named reads and writes."""

import sqlite3
from typing import Any, NamedTuple

import msgspec

from agent_history_core.errors import ArchiveError, CorruptError
from agent_history_core.index.blocks import StoredBlock, unpack
from agent_history_core.index.store.database import connect, is_damage
from agent_history_core.index.store.transcripts import decode_facts
from agent_history_core.sources.events import Facts, digest

APPLICATION_ID = 0x41484D41  # "AHMA"
# The statements that lead to each version, from an empty file on.
# Three columns keep the names that the format was released with: `offset` is the token of the last slice that the
# copy has, `lead` a block's turn key, and `chain` its message hashes.
_STEPS = [
    f"""
CREATE TABLE copies (
    id INTEGER PRIMARY KEY, generation TEXT NOT NULL UNIQUE, source TEXT NOT NULL, session TEXT NOT NULL,
    title TEXT NOT NULL, offset INT NOT NULL, blocks INT NOT NULL, facts BLOB NOT NULL
);
CREATE TABLE blocks (
    copy INT NOT NULL, seq INT NOT NULL, turn INT NOT NULL, lead INT NOT NULL, time INT NOT NULL,
    branch TEXT NOT NULL, cwd TEXT NOT NULL, chain BLOB NOT NULL, payload BLOB NOT NULL, PRIMARY KEY (copy, seq)
);
PRAGMA application_id = {APPLICATION_ID}""",
    """
ALTER TABLE copies ADD COLUMN derivation INT NOT NULL DEFAULT 0;
ALTER TABLE copies ADD COLUMN source_version INT NOT NULL DEFAULT 0;
ALTER TABLE copies ADD COLUMN digest INT;
ALTER TABLE blocks ADD COLUMN digest INT""",
]
VERSION = len(_STEPS)
_COPY = "id, generation, source, session, title, offset, blocks, facts, derivation, source_version"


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
    derivation: int  # whose redaction its text has been through
    source_version: int  # that read it; 0 if that was under an earlier derivation

    def opened_facts(self) -> Facts:
        """If they are damaged, the text is still worth having under its session's id."""
        try:
            return decode_facts(self.facts)
        except (msgspec.DecodeError, UnicodeDecodeError, TypeError):
            return Facts(self.session)

    def marked_as_damaged(self) -> "Copy":
        return self._replace(facts=msgspec.msgpack.encode(msgspec.structs.replace(self.opened_facts(), damaged=1)))

    def digest(self) -> int:
        """Of what it says about its session."""
        return digest(repr((self.source, self.session, self.title, self.facts)))


class BlockKeys(NamedTuple):
    """A block without its text."""

    seq: int
    turn_key: int
    message_hashes: bytes


class ArchiveFile:
    """One transaction on the archive. Its errors are its own, so damage here is never taken for damage to the index."""

    def __init__(self, path: str) -> None:
        self._path = path
        try:
            self._db = connect(path)
        except (OSError, sqlite3.Error) as error:
            raise self._fault(error) from error
        self._db.text_factory = lambda data: data.decode(errors="replace")

    def begin(self) -> None:
        self._run("PRAGMA secure_delete = ON")
        self._run("BEGIN")
        [(owner, version)] = self._run("SELECT * FROM pragma_application_id, pragma_user_version")
        if not self._run("SELECT 1 FROM sqlite_master LIMIT 1"):
            version = 0
        elif owner != APPLICATION_ID or version > VERSION:
            raise ArchiveError(f"{self._path} is not an archive that this release can use; upgrade agent-history-mcp")
        for step in _STEPS[version:]:
            for statement in [*step.split(";\n"), f"PRAGMA user_version = {VERSION}"]:
                self._run(statement)

    def commit(self) -> None:
        if self._db.in_transaction:
            self._run("COMMIT")

    def commit_and_vacuum(self) -> None:
        """A page that was rearranged can keep pieces of rows that were deleted later."""
        self.commit()
        self._run("VACUUM")

    def close(self) -> None:
        self._db.close()

    def _run(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except (sqlite3.Error, UnicodeDecodeError) as error:  # a message about a damaged schema may be no text
            raise self._fault(error) from error

    def _fault(self, error: Exception) -> ArchiveError:
        advice = "; restore it from a backup or move it away" if is_damage(error) else ""
        return ArchiveError(f"cannot use the archive {self._path}: {error}{advice}")

    def _run_past_damage(self, sql: str, *values: object) -> list[Any] | None:
        try:
            return self._run(sql, *values)
        except ArchiveError as error:
            if isinstance(error.__cause__, Exception) and is_damage(error.__cause__):
                return None
            raise

    def copies(self) -> list[Copy]:
        return list(map(Copy._make, self._run(f"SELECT {_COPY} FROM copies")))

    def copy_of(self, generation: str) -> Copy | None:
        return next(map(Copy._make, self._run(f"SELECT {_COPY} FROM copies WHERE generation = ?", generation)), None)

    def is_sound(self, copy: Copy) -> bool:
        """Of its own row. Version 1 kept no digest."""
        return all(
            stored in (None, copy.digest())
            for (stored,) in self._run("SELECT digest FROM copies WHERE id = ?", copy.id)
        )

    def put_copy(self, copy: Copy) -> int:
        self._run(f"INSERT OR REPLACE INTO copies VALUES ({'?, ' * len(copy)}?)", *copy, copy.digest())
        return int(self._run("SELECT last_insert_rowid()")[0][0])

    def delete(self, copy: int | None) -> None:
        self.delete_blocks(copy, 0)
        self._run("DELETE FROM copies WHERE id = ?", copy)

    def block_keys(self, copy: Copy) -> list[BlockKeys]:
        """Where a page is damaged, only the places are known."""
        select = "SELECT seq, lead, CAST(chain AS BLOB) FROM blocks WHERE copy = ? ORDER BY seq"
        rows = self._run_past_damage(select, copy.id)
        if rows is None:
            return [BlockKeys(seq, 0, b"lost") for seq in range(copy.blocks)]
        return list(map(BlockKeys._make, rows))

    def block(self, copy: int | None, seq: int) -> StoredBlock | None:
        """None if it is damaged."""
        columns = "digest, seq, turn, lead, time, branch, cwd, chain, payload"
        rows = self._run_past_damage(f"SELECT {columns} FROM blocks WHERE copy = ? AND seq = ?", copy, seq)
        if not rows:
            return None
        stored, *fields = rows[0]
        try:
            block = msgspec.convert(fields, StoredBlock)
            if stored is None:  # version 1 has only the checksum of the compressed text
                unpack(block.payload)
        except (msgspec.ValidationError, CorruptError):
            return None
        return block if stored in (None, block.digest()) else None

    def put_block(self, copy: int | None, block: StoredBlock) -> None:
        insert = "INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._run(insert, copy, *msgspec.structs.astuple(block), block.digest())

    def wipe_block(self, copy: int | None, seq: int) -> None:
        self._run("UPDATE blocks SET payload = x'' WHERE copy = ? AND seq = ?", copy, seq)

    def delete_blocks(self, copy: int | None, start: int) -> None:
        self._run("DELETE FROM blocks WHERE copy = ? AND seq >= ?", copy, start)

    def damage(self) -> list[str]:
        """To the database's own structure."""
        return [text for (text,) in self._run("PRAGMA integrity_check(3)") if text != "ok"]
