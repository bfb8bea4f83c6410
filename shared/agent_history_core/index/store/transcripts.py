"""What the index holds of each transcript, as a refresh needs to know it."""

import os
import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from agent_history_core.extract.text import scrub_start
from agent_history_core.index import meta
from agent_history_core.index.blocks import OPEN_BLOCKS, StoredBlock
from agent_history_core.index.policy import Policy
from agent_history_core.index.slices import Checkpoint, EarlierReading, Job, Position
from agent_history_core.index.store.rescrub import rescrubbed
from agent_history_core.sources import SOURCES
from agent_history_core.sources.events import Facts
from agent_history_core.sources.interface import Saved, Transcript

BEYOND_EVERY_BLOCK = 1 << 62
_FACT_CHARS = 4096
decode_facts = msgspec.msgpack.Decoder(Facts).decode


class Progress(NamedTuple):
    """How far a transcript has been read."""

    revision: str
    source_version: int
    retry: int  # when to try again after a failure
    bytes_read: int
    stale: int
    omitted: int


class TitledFile(NamedTuple):
    """A session's own transcript, with the title that a title file gave it."""

    id: int
    path: str
    sid: str
    side_title: str


def scrubbed_facts(facts: Facts) -> Facts:
    texts = {name: _scrubbed(value) for name, value in msgspec.structs.asdict(facts).items() if type(value) is str}
    return msgspec.structs.replace(facts, later_folders=tuple(map(_scrubbed, facts.later_folders)), **texts)


def _scrubbed(fact: str) -> str:
    return scrub_start(fact, _FACT_CHARS)


def untitled(facts: bytes) -> bytes:
    """Stored facts without their titles, since a fork's title may quote its forgotten parent."""
    return msgspec.msgpack.encode(msgspec.structs.replace(decode_facts(facts), custom_title="", auto_title=""))


def _at_or_below(db: sqlite3.Connection, select: str, top: str) -> Iterator[Any]:
    path, separator = os.fsencode(top), ord(os.sep)
    bounds = (path, path + bytes([separator]), path + bytes([separator + 1]))
    return db.execute(f"{select} WHERE path = ? OR (path > ? AND path < ?)", bounds)


def progress_below(db: sqlite3.Connection, top: str) -> dict[str, Progress]:
    select = f"SELECT path, {', '.join(Progress._fields)} FROM files"
    return {os.fsdecode(row[0]): Progress._make(row[1:]) for row in _at_or_below(db, select, top)}


def title_files_below(db: sqlite3.Connection, top: str) -> dict[str, str]:
    """Each one's revision when it was last applied."""
    rows = _at_or_below(db, "SELECT path, revision FROM side_files", top)
    return {os.fsdecode(path): revision for path, revision in rows}


def titled_files(db: sqlite3.Connection, home: str, sessions: list[str], with_any_title: bool) -> set[TitledFile]:
    """In a home, the transcripts of some sessions, and perhaps all that have a title from a title file."""
    select = (
        "SELECT files.id, path, sid, side_title FROM files JOIN sessions ON sessions.id = session"
        " WHERE agent = '' AND NOT blanked AND home = ? AND "
    )
    rows = [row for sid in sessions for row in db.execute(select + "sid = ?", (os.fsencode(home), sid))]
    if with_any_title:
        rows += db.execute(select + "side_title != ''", (os.fsencode(home),))
    return {TitledFile(file, os.fsdecode(path), sid, title) for file, path, sid, title in rows}


def stored_blocks(
    db: sqlite3.Connection, file: int, start: int, end: int = BEYOND_EVERY_BLOCK
) -> Iterator[StoredBlock]:
    """As this release redacts them, even if an earlier one stored them."""
    earlier = meta.setting(db, meta.UNSCRUBBED)
    rows = db.execute(
        "SELECT digest, seq, turn, turn_key, time, branch, cwd, message_hashes, payload"
        " FROM blocks JOIN contents ON block = id WHERE file = ? AND seq >= ? AND seq < ? ORDER BY seq",
        (file, start, end),
    )
    return (
        rescrubbed(StoredBlock(*row), earlier) if earlier and digest is None else StoredBlock(*row)
        for digest, *row in rows
    )


def job_for(db: sqlite3.Connection, transcript: Transcript, policy: Policy) -> Job:
    """Where to go on reading a transcript."""
    job = Job(transcript, policy.omissions)
    row = db.execute(
        "SELECT id, token, stale, source_version, revision, facts, cursor, position FROM files"
        " LEFT JOIN checkpoints ON file = id WHERE path = ?",
        (os.fsencode(transcript.path),),
    ).fetchone()
    if row:
        file, job.token, stale, version, revision, facts, cursor, stored_position = row
        if version != SOURCES[transcript.source].version:
            job.earlier = EarlierReading(revision, cursor)
        elif cursor is not None and not stale:
            position = msgspec.msgpack.decode(stored_position, type=Position)
            open_blocks = list(stored_blocks(db, file, position.blocks - OPEN_BLOCKS, position.blocks))
            job.checkpoint = Checkpoint(Saved(cursor, decode_facts(facts)), position, open_blocks)
    return job


def indexed_digests(db: sqlite3.Connection, path: str) -> set[int]:
    """Of the blocks that a rewritten transcript need not derive again."""
    rows = db.execute(
        "SELECT digest FROM blocks JOIN files ON files.id = file WHERE path = ? AND inherited_mask IS NOT NULL",
        (os.fsencode(path),),
    )
    return {digest for (digest,) in rows if digest is not None}
