"""The text index: the terms of each passage, in two contentless FTS5 tables."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from agent_history_core.extract import terms
from agent_history_core.index.meta import set_setting, setting
from agent_history_core.index.passages import BLOCK_SHIFT, Field, field_of, slot
from agent_history_core.index.projections import packing
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.projections.content import BlockContent

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot

STRESSED = "_"  # marks a term that a prompt, answer or note holds more than once
_COUNT = "passages"  # in the table of single values
_SEARCHED = ("passages", "readings")
_HELD_CHARS = 8 << 20
_FIRST_UNSPACED = 0xE00  # Thai, and after it the CJK scripts
_decode_rowids = msgspec.json.Decoder(list[int]).decode
Passages = list[tuple[int, str]]  # each one's slot and terms


class Text(Projection[Passages]):
    """Owns `passages` and `readings`. They keep no text, so a row is deleted by giving its terms again.

    It also owns the tables of `packing.py`, which follow from `passages`.
    """

    name = "text"
    version = 4
    tables = (*_SEARCHED, *packing.TABLES)
    schema = f"""
CREATE VIRTUAL TABLE passages USING fts5 (terms, content='', columnsize=0, tokenize="ascii tokenchars '_'");
INSERT INTO passages (passages, rank) VALUES ('hashsize', 16000000);
-- Files that the agent read: over half of the text, and seldom the answer. They keep no word order.
CREATE VIRTUAL TABLE readings USING fts5 (terms, content='', columnsize=0, detail=none, tokenize=ascii);
INSERT INTO readings (readings, rank) VALUES ('hashsize', 16000000);
DELETE FROM meta WHERE key = '{_COUNT}';
{packing.SCHEMA}"""

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        self._added: dict[int, str] = {}  # by rowid, like the next
        self._removed: dict[int, str] = {}
        self._chars = 0

    @staticmethod
    def derive(block: BlockContent) -> Passages:
        passages = []
        for found in block.messages:
            if found.tokens:
                passages.append(_passage(found.position, False, found.field, found.tokens))
            if found.output_tokens:
                passages.append(_passage(found.position, True, found.output_field, found.output_tokens))
        return passages

    def add(self, block: int, rows: Passages) -> None:
        for place, text in rows:
            rowid = block << BLOCK_SHIFT | place
            if self._removed.get(rowid) == text:  # the block has changed, but not this passage
                del self._removed[rowid]
            else:
                self._added[rowid] = text
                self._chars += len(text)

    def remove(self, block: int, rows: Passages) -> None:
        for place, text in rows:
            rowid = block << BLOCK_SHIFT | place
            if self._added.pop(rowid, None) is None:
                self._removed[rowid] = text
                self._chars += len(text)

    def is_full(self) -> bool:
        return self._chars > _HELD_CHARS

    def flush(self) -> None:
        if self._added or self._removed:
            count = setting(self.db, _COUNT) + len(self._added) - len(self._removed)
            set_setting(self.db, _COUNT, count)
            packing.note_changes(self.db, *self._write("passages"), count)
            self._write("readings")
        self._added, self._removed, self._chars = {}, {}, 0

    def _write(self, table: str) -> tuple[Passages, Passages]:
        """Returns what was removed from the table, and what was added."""
        removed, added = _rows_for(table, self._removed), _rows_for(table, self._added)
        self.db.executemany(f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)", removed)
        self.db.executemany(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", added)
        return removed, added

    def purge(self) -> None:
        packing.discard(self.db)
        for table in _SEARCHED:
            self.db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def check(self) -> list[str]:
        for table in _SEARCHED:
            self.db.execute(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
        indexed, expected = sum(map(self._row_count, _SEARCHED)), setting(self.db, _COUNT)
        if indexed != expected:
            return [f"the text index has {indexed} passages, not {expected}"]
        return packing.faults(self.db)

    def _row_count(self, table: str) -> int:
        """FTS5's own count of its rows: the varint that opens its averages record."""
        count = 0
        for byte in self.db.execute(f"SELECT block FROM {table}_data WHERE id = 1").fetchone()[0]:
            count = count << 7 | byte & 127
            if byte < 128:
                break
        return count


PROJECTION = Text


def _passage(position: int, is_output: bool, field: Field, tokens: list[bytes]) -> tuple[int, str]:
    text, length = terms.terms(dict.fromkeys(tokens) if field is Field.READING else tokens), len(tokens)
    if field <= Field.NOTE:
        # Stop words go last: they can be searched for, and they do not part the words around them.
        counts = Counter(text.split())
        stressed = [STRESSED + term for term, count in counts.items() if count > 1]
        text, length = " ".join([text, STRESSED, *stressed, *terms.stop_words(tokens)]), counts.total()
    return slot(position, is_output, field, max(1, length)), text


def _rows_for(table: str, passages: dict[int, str]) -> Passages:
    """Sorted, since FTS5 writes a new segment whenever rowids stop rising."""
    wants_readings, reading = table == "readings", int(Field.READING)
    return [(rowid, passages[rowid]) for rowid in sorted(passages) if (field_of(rowid) == reading) == wants_readings]


def phrase(stems: Sequence[str]) -> str:
    """Terms side by side, in FTS5's syntax. Only quoted terms ever reach it, so no text of a query is syntax.

    A lone CJK character also matches the pairs that begin with it.
    """
    quoted = '"' + " ".join(stems).replace('"', "") + '"'
    return quoted + "*" if len(stems) == 1 and is_a_prefix(stems[0]) else quoted


def is_a_prefix(stem: str) -> bool:
    return len(stem) == 1 and ord(stem) >= _FIRST_UNSPACED


def _matching(snapshot: "Snapshot", table: str, match: str) -> list[int]:
    """One string of rowids is far quicker to fetch than a row for each."""
    found = snapshot.db.execute(f"SELECT group_concat(rowid) FROM {table}(?)", (match,)).fetchone()[0]
    return _decode_rowids(f"[{found}]") if found else []


def _all_of(stems: Sequence[str]) -> str:
    return " AND ".join(phrase([stem]) for stem in stems)


def passage_count(snapshot: "Snapshot") -> int:
    return int(setting(snapshot.db, _COUNT))


def passages_with_phrase(snapshot: "Snapshot", stems: Sequence[str]) -> list[int]:
    """The rowids, in rising order, like those of the reads below. Readings are no part of these."""
    return _matching(snapshot, "passages", phrase(stems))


def passages_with_all(snapshot: "Snapshot", stems: Sequence[str]) -> list[int]:
    return _matching(snapshot, "passages", _all_of(stems))


def readings_with_all(snapshot: "Snapshot", stems: Sequence[str]) -> list[int]:
    return _matching(snapshot, "readings", _all_of(stems))


def rows_with_any(snapshot: "Snapshot", stems: Sequence[str], or_beginning: str) -> list[int]:
    """The passages and readings that hold one of some terms, or a term with that beginning."""
    match = " OR ".join([*(phrase([stem]) for stem in stems), phrase([or_beginning]) + "*"])
    return sorted(row for table in _SEARCHED for row in _matching(snapshot, table, match))


def rough_uses(db: sqlite3.Connection, stem: str, at_most: int) -> int:
    """How many passages hold a term, or if none does, how many readings."""
    for table in _SEARCHED:
        count = f"SELECT count(*) FROM (SELECT 1 FROM {table}(?) LIMIT ?)"
        if uses := db.execute(count, (phrase([stem]), at_most)).fetchone()[0]:
            return int(uses)
    return 0
