"""The words of what was said in another language than English, among which a query finds a word's other forms."""

import sqlite3
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from agent_history_core.extract import languages
from agent_history_core.index.passages import Field
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.projections.content import BlockContent

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot

Forms = list[tuple[str, str]]  # each one's spelling and language


class Form(NamedTuple):
    """A word as it was spelled in one language."""

    word: str  # without accents
    spelling: str
    language: str
    uses: int  # the number of blocks


class WordForms(Projection[Forms]):
    """Owns `word_forms`. A history in English leaves it next to empty."""

    name = "word_forms"
    version = 1
    tables = ("word_forms",)
    schema = """
CREATE TABLE word_forms (
    word TEXT, spelling TEXT, language TEXT, uses INT NOT NULL, PRIMARY KEY (word, spelling, language)
) WITHOUT ROWID;
"""

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        self._changes: Counter[tuple[str, str]] = Counter()

    @staticmethod
    def derive(block: BlockContent) -> Forms:
        forms: set[tuple[str, str]] = set()
        for found in block.messages:
            if found.field <= Field.NOTE and (spoken := languages.of_text(found.tokens)):
                forms.update((word, language) for word in languages.spellings(found.tokens) for language in spoken)
        return sorted(forms)

    def add(self, block: int, rows: Forms) -> None:
        self._changes.update(rows)

    def remove(self, block: int, rows: Forms) -> None:
        self._changes.subtract(rows)

    def flush(self) -> None:
        changes = [Form(languages.plain(form[0]), *form, change) for form, change in self._changes.items() if change]
        self.db.executemany(
            "INSERT INTO word_forms VALUES (?, ?, ?, ?)"
            " ON CONFLICT (word, spelling, language) DO UPDATE SET uses = uses + excluded.uses",
            changes,
        )
        self.db.executemany(
            "DELETE FROM word_forms WHERE word = ? AND spelling = ? AND language = ? AND uses <= 0",
            [form[:3] for form in changes if form.uses < 0],
        )
        self._changes.clear()

    def check(self) -> list[str]:
        impossible = "SELECT 1 FROM word_forms WHERE uses NOT BETWEEN 1 AND (SELECT count(*) FROM blocks)"
        return self.faults({"the count of a word's form is wrong": impossible})


PROJECTION = WordForms


def beginning_with(snapshot: "Snapshot", beginning: str) -> list[Form]:
    query = "SELECT word, spelling, language, uses FROM word_forms WHERE word >= ?1 AND word < ?1 || char(1114111)"
    return list(map(Form._make, snapshot.db.execute(query, (beginning,))))
