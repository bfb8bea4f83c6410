"""A query's text as terms with their posting lists. Only quoted terms ever reach FTS5, so no text is syntax."""

import math
import re
import sqlite3
from itertools import pairwise
from typing import NamedTuple

import msgspec

from agent_history_core.errors import UsageError
from agent_history_core.extract import terms
from agent_history_core.extract.text import scrub
from agent_history_core.index.store.database import setting
from agent_history_core.index.store.schema import BLOCK_SHIFT, STRESSED, TEXT_TABLES
from agent_history_core.queries.common.spelling import correct
from agent_history_core.queries.common.types import Correction
from agent_history_core.system import limits

_QUOTED = re.compile(r'(?<![^\s(])["“]([^"“”]{1,500})["”](?![^\s).,;:?!])')
_CONSIDERED = 150  # terms from each end of a long query
_SHORT_QUERY = 12
_ENOUGH_WORDS = 3
_UBIQUITOUS = 0.6  # of all blocks
_LARGE_INDEX = 5000  # passages; below this, every list is short
_COMMON_SHARE = 100  # a word in more than one passage of this many is common
_ALL_TO_UNREAD = 1.5  # estimates a word's uses from those outside readings
_MOST_PAIRS = 10
_MOST_CORRECTIONS = 4
_decode = msgspec.json.Decoder(list[int]).decode


class Term(NamedTuple):
    word: str
    stem: str
    weight: float  # inverse document frequency
    rows: list[int]  # in rising order
    complete: bool


def checked(name: str, text: str) -> str:
    """A caller's text as the index would hold it, so a pasted secret matches its mark and is never echoed."""
    if len(text) > limits.QUERY_CHARS:
        raise UsageError(f"the {name} has {len(text):,} characters, and the limit is {limits.QUERY_CHARS:,}")
    if not (clean := scrub(text).strip()):
        raise UsageError(f"the {name} is empty")
    return clean


def expression(stems: list[str] | tuple[str, ...]) -> str:
    """A phrase. A lone CJK character also matches the pairs that begin with it."""
    prefix = len(stems) == 1 and len(stems[0]) == 1 and ord(stems[0]) >= 0xE00
    return '"' + " ".join(stems).replace('"', "") + ('"*' if prefix else '"')


def matches(db: sqlite3.Connection, match: str, table: str = "passages") -> list[int]:
    found = db.execute(f"SELECT group_concat(rowid) FROM {table}(?)", (match,)).fetchone()[0]
    return _decode(f"[{found}]") if found else []


def stems_of(text: str) -> list[str]:
    return [terms.stem(word) for word in terms.query_words(text) if word not in terms.STOP_WORDS]


class Question:
    def __init__(self, db: sqlite3.Connection, text: str, omitted: set[int], spelling: bool = True) -> None:
        """`omitted` is the asking turn's blocks: a typo that only they hold still has no hits."""
        self._db, self._passages = db, setting(db, "passages")
        self._common = max(300, self._passages // _COMMON_SHARE)
        self.text = text
        # Pasted output is full of quotes that ask for nothing.
        self.phrases = [] if "\n" in text else [p for p in _QUOTED.findall(text) if terms.query_words(p)][:8]
        self.only_phrases = bool(self.phrases) and not terms.query_words(_QUOTED.sub(" ", text))
        self.corrections: list[Correction] = []
        every = terms.query_words(text)
        self.words = [word for word in every if word not in terms.STOP_WORDS] or every
        stems = {word: word if word in terms.STOP_WORDS else terms.stem(word) for word in self.words}
        quoted = {word for phrase in self.phrases for word in terms.query_words(phrase)}
        found: dict[str, Term] = {}
        for word in self._rarest(stems):
            term = found.get(stems[word]) or self._term(word, stems[word])
            correctable = spelling and word not in quoted and len(self.corrections) < _MOST_CORRECTIONS
            unheard = all(row >> BLOCK_SHIFT in omitted for row in term.rows) and term.complete
            if unheard and correctable and (better := correct(db, word)):
                self.corrections.append(Correction(word, better))
                stems[word] = terms.stem(better)
                term = self._term(better, stems[word])
            if term.rows:
                found[term.stem] = term
        self.terms = sorted(found.values(), key=lambda term: (len(term.rows), term.stem))
        pairs = {pair for pair in pairwise(stems[word] for word in self.words) if pair[0] in found and pair[1] in found}
        self._pairs = sorted(pairs, key=lambda p: (len(found[p[0]].rows) + len(found[p[1]].rows), p))[:_MOST_PAIRS]

    def pairs(self) -> list[Term]:
        """The passages in which neighbouring words of the query stand side by side."""
        return [term for pair in self._pairs if (term := self._term("", *pair)).rows]

    def stressed(self, term: Term) -> list[int]:
        return matches(self._db, expression([STRESSED + term.stem]))

    def phrase_rows(self, phrase: str) -> list[int]:
        """The passages that may hold a phrase. Stems and stop words make this a superset."""
        stems = stems_of(phrase)
        every = " AND ".join(expression([stem]) for stem in stems or terms.query_words(phrase))
        in_order = expression(stems) if stems and phrase.isascii() else every
        return matches(self._db, in_order) + matches(self._db, every, "readings")

    def in_full(self, term: Term) -> Term:
        """The term with its readings too."""
        if term.complete:
            return term
        rows = sorted(term.rows + matches(self._db, expression([term.stem]), "readings"))
        return term._replace(rows=rows, complete=True)

    def _term(self, word: str, *stems: str) -> Term:
        """At first, readings are searched for the rarer words only: a common one in them tells little, at much cost."""
        rows, single = matches(self._db, expression(stems)), len(stems) == 1
        term = Term(word, " ".join(stems), 0, rows, complete=not single)
        term = self.in_full(term) if len(rows) <= self._common else term
        uses = min(self._passages, max(len(term.rows), len(rows) * _ALL_TO_UNREAD * single))
        return term._replace(weight=math.log(1 + (self._passages - uses + 0.5) / (uses + 0.5)))

    def _without_ubiquitous(self, words: list[str]) -> list[str]:
        """Beside enough telling words, one that most turns hold changes no ranking, and has the longest list."""
        if not _ENOUGH_WORDS < len(words) <= limits.QUERY_WORDS or self._passages < _LARGE_INDEX:
            return words
        select = "SELECT uses > (SELECT count(*) FROM blocks) * ? FROM words WHERE length = ? AND word = ?"
        verdicts = {word: self._db.execute(select, (_UBIQUITOUS, len(word), word)).fetchone() for word in words}
        telling = sum(verdict == (0,) for verdict in verdicts.values())
        return [word for word in words if verdicts[word] != (1,)] if telling >= _ENOUGH_WORDS else words

    def _rarest(self, stems: dict[str, str]) -> list[str]:
        """The words to search for. A long query keeps its rarest, and few of its common ones."""
        words = self._without_ubiquitous(list(stems))
        if len(words) <= _SHORT_QUERY:
            return words
        words = list(dict.fromkeys(words[:_CONSIDERED] + words[-_CONSIDERED:]))
        uses: dict[str, int] = {}
        for word in words:
            for table in TEXT_TABLES:
                count = f"SELECT count(*) FROM (SELECT 1 FROM {table}(?) LIMIT {2 * self._common})"
                uses[word] = uses.get(word) or self._db.execute(count, (expression([stems[word]]),)).fetchone()[0]
        known = sorted(filter(uses.get, words), key=lambda word: (word.isdigit(), uses[word]))[: limits.QUERY_WORDS]
        kept = [word for number, word in enumerate(known) if number < _SHORT_QUERY or uses[word] < 2 * self._common]
        return kept + [word for word in words if not uses[word] and len(words) <= limits.QUERY_WORDS]
