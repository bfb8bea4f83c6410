"""Crediting text that several transcripts hold to the earliest session that still has it.

The result depends only on the transcripts that exist, so any order of indexing and deleting gives the same answers.
"""

import sqlite3
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from agent_history_core.index.blocks import mask_of, split_hashes
from agent_history_core.index.store import earlier_text
from agent_history_core.index.store.indexer import Indexer


class _Seniority(NamedTuple):
    """Sorts transcripts, the original first."""

    born: int
    parted: int  # when it first held something of its own; settles a tie between copies that name no parent
    sid: str
    agent: str
    path: bytes
    archived: int

    @property
    def without_place(self) -> tuple[int, int, str, str]:
        return self.born, self.parted, self.sid, self.agent


class _Copy(NamedTuple):
    """A block of a turn that several transcripts hold."""

    block: int
    file: int
    turn: int
    seq: int
    inherited_mask: int | None
    message_hashes: bytes


class _Turn(NamedTuple):
    key: int
    number: int
    is_masked: bool  # some of it is credited elsewhere, or is not indexed


def twins(db: sqlite3.Connection, turn_key: int, file: int, turn: int) -> set[int]:
    """The transcripts that hold another copy of a turn. Two ranges, so a long turn's own blocks are not walked."""
    select = "SELECT DISTINCT file FROM blocks WHERE turn_key = :key AND (file, turn) {} (:file, :turn)"
    rows = db.execute(f"{select.format('<')} UNION {select.format('>')}", {"key": turn_key, "file": file, "turn": turn})
    return {other for (other,) in rows}


def _turns(db: sqlite3.Connection, file: int) -> list[_Turn]:
    select = "SELECT turn_key, turn, max(inherited_mask IS NOT 0) FROM blocks WHERE file = ? GROUP BY turn"
    return list(map(_Turn._make, db.execute(select, (file,))))


def relatives(db: sqlite3.Connection, file: int) -> set[int]:
    """The transcript, and those that share a turn with it."""
    return {file}.union(*(twins(db, turn.key, file, turn.number) for turn in _turns(db, file)))


def settle(db: sqlite3.Connection, indexer: Indexer, files: set[int]) -> set[int]:
    """Decide each shared turn of these transcripts anew. Returns the transcripts that took part."""
    turn_keys = {
        turn.key
        for file in files
        for turn in _turns(db, file)
        if turn.is_masked or twins(db, turn.key, file, turn.number)
    }
    earlier_text.rescrub_turns(db, turn_keys)
    seniority: dict[int, _Seniority] = {}
    for turn_key in turn_keys:
        copies = _copies(db, turn_key)
        for copy in copies:
            if copy.file not in seniority:
                seniority[copy.file] = _seniority(db, copy.file)
        _credit(db, indexer, _original_first(copies, seniority), seniority)
    db.executemany("UPDATE files SET shared = 1 WHERE id = ?", [(file,) for file in seniority])
    return set(seniority)


def _copies(db: sqlite3.Connection, turn_key: int) -> list[_Copy]:
    select = f"SELECT {', '.join(_Copy._fields)} FROM blocks JOIN contents ON block = id WHERE turn_key = ?"
    return list(map(_Copy._make, db.execute(select, (turn_key,))))


def _seniority(db: sqlite3.Connection, file: int) -> _Seniority:
    born, session, sid, agent, path, archived = db.execute(
        "SELECT born, session, sid, agent, path, files.archived FROM files JOIN sessions ON sessions.id = session"
        " WHERE files.id = ?",
        (file,),
    ).fetchone()
    in_another_session = (
        "SELECT 1 FROM blocks AS other JOIN files ON files.id = other.file"
        " WHERE other.turn_key = own.turn_key AND session != ?"
    )
    first_own = db.execute(
        f"SELECT time FROM blocks AS own WHERE file = ? AND NOT EXISTS ({in_another_session}) ORDER BY seq LIMIT 1",
        (file, session),
    ).fetchone()
    return _Seniority(born, first_own[0] if first_own else 0, sid, agent, path, archived)


def _original_first(copies: list[_Copy], files: dict[int, _Seniority]) -> list[_Copy]:
    """Sessions by age; within a session, a live transcript before an archived one.

    Where a transcript lies in two homes, one may lag behind. The fuller turn goes first, so that it is not split.
    """
    sizes: Counter[int] = Counter()
    for copy in copies:
        sizes[copy.file] += len(copy.message_hashes)
    copies.sort(key=lambda copy: (files[copy.file].without_place, -sizes[copy.file], files[copy.file], copy.seq))
    sessions = list(dict.fromkeys(files[copy.file].sid for copy in copies))
    return sorted(copies, key=lambda copy: (sessions.index(files[copy.file].sid), files[copy.file].archived))


def _credit(db: sqlite3.Connection, indexer: Indexer, copies: list[_Copy], files: dict[int, _Seniority]) -> None:
    """Messages are matched one by one, since a fork may reorder a turn around a compaction."""
    credited: set[bytes] = set()
    original = files[copies[0].file].sid
    for _, turn in groupby(copies, key=lambda copy: (copy.file, copy.turn)):
        blocks = list(turn)
        for copy in blocks:
            mask = mask_of(copy.message_hashes, credited)
            if mask != copy.inherited_mask:
                old, new = indexer.to_remove(copy.block, copy.inherited_mask), indexer.derived(copy.block, mask)
                indexer.change(copy.file, copy.block, old, new, mask)
            if copy.seq == 0:
                parent = "" if files[copy.file].sid == original else original
                db.execute("UPDATE files SET inherits = ? WHERE id = ?", (parent, copy.file))
        credited.update(found for copy in blocks for found in split_hashes(copy.message_hashes))
