"""A query's text as terms with their posting lists. Only quoted terms ever reach FTS5, so no text is syntax."""

import math
import re
import sqlite3
from itertools import pairwise
from typing import NamedTuple

import msgspec

from agent_history_core import limits
from agent_history_core.errors import UsageError
from agent_history_core.extract import terms
from agent_history_core.extract.text import scrub
from agent_history_core.index.database import setting
from agent_history_core.index.schema import STRESSED, Field, field_of
from agent_history_core.queries.spelling import correct
from agent_history_core.results import Correction

_QUOTED = re.compile(r'(?<![^\s(])["“]([^"“”]{1,500})["”](?![^\s).,;:?!])')
_CONSIDERED = 150  # terms from each end of a long query
_COUNTED = 2000
_MOST_PAIRS = 10
_MOST_CORRECTIONS = 4
_decode = msgspec.json.Decoder(list[int]).decode


class Term(NamedTuple):
    word: str
    stem: str
    weight: float  # inverse document frequency
    rows: list[int]  # in rising order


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


def matches(db: sqlite3.Connection, match: str) -> list[int]:
    found = db.execute("SELECT group_concat(rowid) FROM passages WHERE passages MATCH ?", (match,)).fetchone()[0]
    return _decode(f"[{found}]") if found else []


def stems_of(text: str) -> list[str]:
    return [terms.stem(word) for word in terms.query_words(text) if word not in terms.STOP_WORDS]


class Question:
    def __init__(self, db: sqlite3.Connection, text: str, spelling: bool = True) -> None:
        self._db, self._passages = db, setting(db, "passages")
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
            if not term.rows and correctable and (better := correct(db, word)):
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
        rows = matches(self._db, " AND ".join(expression([stem]) for stem in stems or terms.query_words(phrase)))
        if len(stems) < 2 or not phrase.isascii():
            return rows
        in_order = matches(self._db, expression(stems))
        return list(dict.fromkeys(in_order + [row for row in rows if field_of(row) == Field.READING]))

    def _term(self, word: str, *stems: str) -> Term:
        rows = matches(self._db, expression(stems))
        return Term(word, " ".join(stems), math.log(1 + (self._passages - len(rows) + 0.5) / (len(rows) + 0.5)), rows)

    def _rarest(self, stems: dict[str, str]) -> list[str]:
        words = list(stems)
        if len(words) <= limits.QUERY_WORDS:
            return words
        count = f"SELECT count(*) FROM (SELECT 1 FROM passages WHERE passages MATCH ? LIMIT {_COUNTED})"
        words = list(dict.fromkeys(words[:_CONSIDERED] + words[-_CONSIDERED:]))
        uses = {word: self._db.execute(count, (expression([stems[word]]),)).fetchone()[0] for word in words}
        return sorted(filter(uses.get, words), key=lambda word: (word.isdigit(), uses[word]))[: limits.QUERY_WORDS]
