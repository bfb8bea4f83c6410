"""Numbering a session's turns from 1 across its transcripts, without the turns that a fork inherited.

A turn's number is its number in its transcript, plus the transcript's `turn_base`, plus its blocks' `turn_shift`.
Usually one transcript follows the other, and no turn is shifted. But the archive may hold turns from the middle of a
live transcript, such as those that the person undid. Those are put in their places by time.
"""

import heapq
import sqlite3
from itertools import combinations
from typing import NamedTuple

_UNSHIFT = "UPDATE blocks INDEXED BY shifted_blocks SET turn_shift = 0 WHERE file = ? AND turn_shift != 0"


class _Turn(NamedTuple):
    started: int
    file: int
    number: int  # in its transcript


class _Span(NamedTuple):
    """A transcript's first and last turns of its own."""

    first: _Turn
    last: _Turn
    archived: bool


class Numbering(NamedTuple):
    """How a session's turns were numbered."""

    last: int
    opening_file: int | None  # the transcript that holds turn 1


def number_turns(db: sqlite3.Connection, files: list[int]) -> Numbering:
    """Of a session's own transcripts, given the oldest first."""
    spans = [span for file in files if (span := _span(db, file))]
    if any(one.archived and one.last.started > later.first.started > 0 for one, later in combinations(spans, 2)):
        return _by_time(db, [span.first.file for span in spans])
    total = 0
    for first, last, _ in spans:
        _set_base(db, first.file, total + 1 - first.number)
        db.execute(_UNSHIFT, (first.file,))
        total += last.number + 1 - first.number
    return Numbering(total, spans[0].first.file if spans else None)


def _span(db: sqlite3.Connection, file: int) -> _Span | None:
    own = "SELECT started, file, turn FROM blocks WHERE file = ? AND messages ORDER BY seq"
    first = db.execute(f"{own} LIMIT 1", (file,)).fetchone()
    if first is None:
        return None
    last = db.execute(f"{own} DESC LIMIT 1", (file,)).fetchone()
    archived = db.execute("SELECT archived FROM files WHERE id = ?", (file,)).fetchone()[0]
    return _Span(_Turn(*first), _Turn(*last), bool(archived))


def _by_time(db: sqlite3.Connection, files: list[int]) -> Numbering:
    select = "SELECT min(started), file, turn FROM blocks WHERE file = ? AND messages GROUP BY turn ORDER BY turn"
    of_each_file = [list(map(_Turn._make, db.execute(select, (file,)))) for file in files]
    turns = list(heapq.merge(*of_each_file, key=lambda turn: turn.started))
    for file in files:
        _set_base(db, file, 0)
    db.executemany(
        "UPDATE blocks SET turn_shift = :shift WHERE file = :file AND turn = :turn AND turn_shift != :shift",
        [{"shift": place - turn.number, "file": turn.file, "turn": turn.number} for place, turn in enumerate(turns, 1)],
    )
    return Numbering(len(turns), turns[0].file)


def _set_base(db: sqlite3.Connection, file: int, base: int) -> None:
    db.execute("UPDATE files SET turn_base = ? WHERE id = ? AND turn_base != ?", (base, file, base))
