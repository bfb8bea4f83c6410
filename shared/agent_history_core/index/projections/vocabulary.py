"""The words that a typo may be corrected to, each with the number of blocks that use it."""

import sqlite3
from collections import Counter
from itertools import chain
from typing import TYPE_CHECKING

from agent_history_core.extract import terms
from agent_history_core.index.passages import Field
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.projections.content import BlockContent

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot


class Vocabulary(Projection[str]):
    """Owns `words`. A block's words travel as one string, parted by spaces, which is quickest to pickle."""

    name = "vocabulary"
    version = 2
    tables = ("words",)
    schema = (
        "CREATE TABLE words (length INT, word TEXT, uses INT NOT NULL, PRIMARY KEY (length, word)) WITHOUT ROWID;\n"
    )

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        self._changes: Counter[str] = Counter()
        self._added: list[str] = []  # counting them all in one go keeps the counts in the processor's cache

    @staticmethod
    def derive(block: BlockContent) -> str:
        tokens: set[bytes] = set()
        for found in block.messages:
            tokens.update(found.tokens)
            if found.output_field is not Field.READING:
                tokens.update(found.output_tokens)
        return " ".join(terms.spellings(tokens))

    def add(self, block: int, rows: str) -> None:
        self._added.append(rows)

    def remove(self, block: int, rows: str) -> None:
        self._changes.subtract(rows.split())

    def flush(self) -> None:
        self._changes.update(chain.from_iterable(map(str.split, self._added)))
        changes = [(len(word), word, change) for word, change in self._changes.items() if change]
        self.db.executemany(
            "INSERT INTO words VALUES (?, ?, ?) ON CONFLICT (length, word) DO UPDATE SET uses = uses + excluded.uses",
            changes,
        )
        fewer = [(length, word) for length, word, change in changes if change < 0]
        self.db.executemany("DELETE FROM words WHERE length = ? AND word = ? AND uses <= 0", fewer)
        self._changes.clear()
        self._added.clear()

    def check(self) -> list[str]:
        impossible = "SELECT 1 FROM words WHERE uses NOT BETWEEN 1 AND (SELECT count(*) FROM blocks)"
        return self.faults({"a word's count is wrong": impossible})


PROJECTION = Vocabulary


def uses(snapshot: "Snapshot", word: str) -> int:
    """The number of blocks that hold a word, outside readings."""
    row = snapshot.db.execute("SELECT uses FROM words WHERE length = ? AND word = ?", (len(word), word)).fetchone()
    return int(row[0]) if row else 0


def words_beginning(snapshot: "Snapshot", lengths: range, letters: str) -> list[str]:
    return _words(snapshot, lengths, "word >= ? AND word < ?", letters, letters[:-1] + chr(ord(letters[-1]) + 1))


def words_beginning_or_ending(snapshot: "Snapshot", lengths: range, letter: str, last_two: str) -> list[str]:
    return _words(snapshot, lengths, "(substr(word, 1, 1) = ? OR substr(word, -2) = ?)", letter, last_two)


def _words(snapshot: "Snapshot", lengths: range, condition: str, *values: str) -> list[str]:
    query = (
        f"SELECT group_concat(word, ' ') FROM words WHERE length IN ({', '.join(map(str, lengths))}) AND {condition}"
    )
    joined: str | None = snapshot.db.execute(query, values).fetchone()[0]
    return joined.split() if joined else []
