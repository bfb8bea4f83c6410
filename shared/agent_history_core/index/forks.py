"""Crediting text that several files hold to the earliest session that still has it.

The result depends only on the files that exist, so any order of indexing and deleting gives the same answers.
"""

import sqlite3
from itertools import groupby
from typing import NamedTuple

from agent_history_core.index.blocks import shared_length
from agent_history_core.index.postings import Postings


class _File(NamedTuple):
    born: int
    parted: int  # when it first held something of its own; settles a tie between copies that name no parent
    sid: str
    agent: str
    path: bytes
    archived: int


class _Copy(NamedTuple):
    lead: int
    block: int
    file: int
    seq: int
    skip: int | None
    chain: bytes


def relatives(db: sqlite3.Connection, file: int) -> set[int]:
    """The files that share a block with this one, and itself if there are any."""
    rows = db.execute(
        "SELECT DISTINCT other.file FROM blocks own JOIN blocks other ON other.lead = own.lead AND other.id != own.id"
        " WHERE own.file = ?",
        (file,),
    )
    found = {row[0] for row in rows}
    return found | {file} if found else found


def settle(db: sqlite3.Connection, postings: Postings, files: set[int]) -> set[int]:
    """Decide each shared block of these files anew. Returns the files that took part."""
    known: dict[int, _File] = {}
    done: set[int] = set()
    for file in files:
        rows = db.execute(
            "SELECT b.lead, b.id, b.file, b.seq, b.skip, chain FROM blocks b JOIN contents ON block = b.id"
            " WHERE lead IN (SELECT lead FROM blocks own WHERE file = ? AND (skip IS NOT 0"
            "   OR EXISTS (SELECT 1 FROM blocks other WHERE other.lead = own.lead AND other.id != own.id)))"
            " ORDER BY lead",
            (file,),
        ).fetchall()
        for lead, group in groupby(map(_Copy._make, rows), key=lambda copy: copy.lead):
            if lead not in done:
                done.add(lead)
                copies = list(group)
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
    earlier: set[bytes] = set()
    first = files[copies[0].file].sid
    for copy in copies:
        skip = max((shared_length(copy.chain, chain) for chain in earlier), default=0)
        earlier.add(copy.chain)
        if skip != copy.skip:
            old, new = postings.derived(copy.block, copy.skip), postings.derived(copy.block, skip)
            postings.change(copy.file, copy.block, old, new, skip)
        if copy.seq == 0:
            db.execute(
                "UPDATE files SET inherits = ? WHERE id = ?", (first * (first != files[copy.file].sid), copy.file)
            )
