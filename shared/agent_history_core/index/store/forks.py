"""Crediting text that several files hold to the earliest session that still has it.

The result depends only on the files that exist, so any order of indexing and deleting gives the same answers.
"""

import sqlite3
from itertools import groupby
from typing import NamedTuple

from agent_history_core.index.blocks import links, mask_of
from agent_history_core.index.postings import Postings


class _File(NamedTuple):
    born: int
    parted: int  # when it first held something of its own; settles a tie between copies that name no parent
    sid: str
    agent: str
    path: bytes
    archived: int


class _Copy(NamedTuple):
    """A block of a turn that several files hold."""

    block: int
    file: int
    turn: int
    seq: int
    skip: int | None
    chain: bytes


def twins(db: sqlite3.Connection, lead: int, file: int, turn: int) -> set[int]:
    """The files that hold another copy of a turn. Two ranges, so a long turn's own blocks are not walked."""
    select = "SELECT DISTINCT file FROM blocks WHERE lead = ?1 AND (file, turn) {} (?2, ?3)"
    return {row[0] for row in db.execute(f"{select.format('<')} UNION {select.format('>')}", (lead, file, turn))}


def _turns(db: sqlite3.Connection, file: int) -> list[tuple[int, int, bool]]:
    """Each turn's lead and place, and whether any of it is left out or not indexed."""
    return db.execute(
        "SELECT lead, turn, max(skip IS NOT 0) FROM blocks WHERE file = ? GROUP BY turn", (file,)
    ).fetchall()


def relatives(db: sqlite3.Connection, file: int) -> set[int]:
    """The file, and those that share a turn with it."""
    return {file}.union(*(twins(db, lead, file, turn) for lead, turn, _ in _turns(db, file)))


def settle(db: sqlite3.Connection, postings: Postings, files: set[int]) -> set[int]:
    """Decide each shared turn of these files anew. Returns the files that took part."""
    known: dict[int, _File] = {}
    leads = {lead for file in files for lead, turn, hidden in _turns(db, file) if hidden or twins(db, lead, file, turn)}
    for lead in leads:
        select = "SELECT id, file, turn, seq, skip, chain FROM blocks JOIN contents ON block = id WHERE lead = ?"
        copies = list(map(_Copy._make, db.execute(select, (lead,))))
        known.update((copy.file, _describe(db, copy.file)) for copy in copies if copy.file not in known)
        _credit(db, postings, _ranked(copies, known), known)
    db.executemany("UPDATE files SET shared = 1 WHERE id = ?", [(file,) for file in known])
    return set(known)


def _describe(db: sqlite3.Connection, file: int) -> _File:
    born, sid, agent, path, archived = db.execute(
        "SELECT born, sid, agent, path, f.archived FROM files f JOIN sessions s ON s.id = session WHERE f.id = ?",
        (file,),
    ).fetchone()
    own = db.execute(
        "SELECT time FROM blocks own WHERE file = ?1 AND NOT EXISTS (SELECT 1 FROM blocks other JOIN files f"
        " ON f.id = other.file WHERE other.lead = own.lead AND f.session != (SELECT session FROM files WHERE id = ?1))"
        " ORDER BY seq LIMIT 1",
        (file,),
    ).fetchone()
    return _File(born, own[0] if own else 0, sid, agent, path, archived)


def _ranked(copies: list[_Copy], files: dict[int, _File]) -> list[_Copy]:
    """Sessions by age; within a session, a live file before an archived one."""
    copies.sort(key=lambda copy: (files[copy.file], copy.seq))
    sessions = list(dict.fromkeys(files[copy.file].sid for copy in copies))
    return sorted(copies, key=lambda copy: (sessions.index(files[copy.file].sid), files[copy.file].archived))


def _credit(db: sqlite3.Connection, postings: Postings, copies: list[_Copy], files: dict[int, _File]) -> None:
    """Messages are matched one by one, since a fork may reorder a turn around a compaction."""
    earlier: set[bytes] = set()
    first = files[copies[0].file].sid
    for _, turn in groupby(copies, key=lambda copy: (copy.file, copy.turn)):
        blocks = list(turn)
        for copy in blocks:
            if (skip := mask_of(copy.chain, earlier)) != copy.skip:
                old, new = postings.derived(copy.block, copy.skip), postings.derived(copy.block, skip)
                postings.change(copy.file, copy.block, old, new, skip)
            if copy.seq == 0:
                parent = first * (first != files[copy.file].sid)
                db.execute("UPDATE files SET inherits = ? WHERE id = ?", (parent, copy.file))
        earlier.update(link for copy in blocks for link in links(copy.chain))
