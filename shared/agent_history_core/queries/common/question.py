"""A query's text as terms with their posting lists."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import islice, pairwise, product
from typing import NamedTuple

from agent_history_core.extract import terms
from agent_history_core.index import posting_lists
from agent_history_core.index.passages import BLOCK_SHIFT
from agent_history_core.index.posting_lists import as_array, as_sequence
from agent_history_core.index.projections import text as text_index
from agent_history_core.index.projections import vocabulary
from agent_history_core.index.store.postings import Postings
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.inflections import Inflections
from agent_history_core.queries.common.query_text import quoted_phrases, stems_of, without_phrases
from agent_history_core.queries.common.spelling import correct
from agent_history_core.queries.common.types import Correction
from agent_history_core.system import limits

_CONSIDERED = 150  # terms from each end of a long query
_SHORT_QUERY = 12
_ENOUGH_WORDS = 3
_UBIQUITOUS = 0.6  # of all blocks
_LARGE_INDEX = 5000  # passages; below this, every list is short
_COMMON_SHARE = 100  # a word in more than one passage of this many is common
_LEAST_COMMON = 300
_ALL_TO_UNREAD = 1.5  # estimates a word's uses from those outside readings
_MOST_PAIRS = 10
_MOST_FORMS_OF_A_PAIR = 36
_MOST_CORRECTIONS = 4
_HASH = re.compile(r"(?=[a-f]*\d)[0-9a-f]{4,64}|[a-f]{7,64}")  # a commit's, or any beginning of it that git would take
_PRINTED_HASH = 7  # the shortest form that git prints


class Term(NamedTuple):
    """A word of the query, or a pair of them, with the passages that hold it."""

    word: str
    stem: str
    weight: float  # inverse document frequency
    rows: Sequence[int]  # in rising order
    complete: bool  # the readings that hold it are among its rows
    forms: tuple[str, ...] = ()  # the word's other forms that have stems of their own. Its rows include theirs

    @property
    def stems(self) -> list[str]:
        return list(dict.fromkeys([self.stem, *map(terms.stem, self.forms)]))


class Question:
    """Owns a query's words, phrases and corrections, and the terms that are searched for, the rarest first."""

    def __init__(
        self,
        snapshot: Snapshot,
        text: str,
        asking: set[int],
        spelling: bool = True,
        fields: Collection[int] | None = None,
    ) -> None:
        """`asking` is the asking turn's blocks: a typo that only they hold still has no hits.

        With `fields`, only passages of those kinds are found.
        """
        self._fields, self._postings = fields, snapshot.kept(Postings)
        self._snapshot, self._passages = snapshot, text_index.passage_count(snapshot)
        self._common = max(_LEAST_COMMON, self._passages // _COMMON_SHARE)
        self.text = text
        self.phrases = quoted_phrases(text)
        self.only_phrases = bool(self.phrases) and not terms.query_words(without_phrases(text))
        self.corrections: list[Correction] = []
        self.absent: list[Term] = []  # the words that were searched for and have no hits
        every = terms.query_words(text)
        self.words = [word for word in every if word not in terms.STOP_WORDS] or every
        self._stems = {word: word if word in terms.STOP_WORDS else terms.stem(word) for word in self.words}
        self._found = self._look_up(asking, spelling)
        self.terms = sorted(self._found.values(), key=lambda term: (len(term.rows), term.stem))

    @property
    def hashes(self) -> list[str]:
        """The words that may be a commit's hash."""
        return [word for word in self._stems if _HASH.fullmatch(word)]

    def stem_of(self, word: str) -> str:
        """The stem that one of the query's words was searched for as."""
        return self._stems[word]

    def pairs(self) -> list[Term]:
        """The passages in which neighbouring words of the query stand side by side, for the rarest pairs."""
        found = self._found
        neighbours = pairwise(self._stems[word] for word in self.words)
        pairs = {(first, second) for first, second in neighbours if first in found and second in found}
        rarest = sorted(pairs, key=lambda pair: (sum(len(found[stem].rows) for stem in pair), pair))[:_MOST_PAIRS]
        return [term for term in map(self._pair, rarest) if term.rows]

    def stressed(self, term: Term) -> Sequence[int]:
        return as_sequence(self._postings.stressing(term.stems))

    def phrase_rows(self, phrase: str) -> list[int]:
        """The passages that may hold a phrase. Stems and stop words make this a superset."""
        stems = stems_of(phrase)
        wanted = stems or terms.query_words(phrase)
        if stems and phrase.isascii():
            passages = text_index.passages_with_phrase(self._snapshot, stems)
        else:
            passages = text_index.passages_with_all(self._snapshot, wanted)
        return list(self._in_fields(passages + text_index.readings_with_all(self._snapshot, wanted)))

    def in_full(self, term: Term) -> Term:
        """The term with its readings too."""
        if term.complete:
            return term
        rows = posting_lists.union([as_array(term.rows), self._postings.readings(term.stems)])
        return term._replace(rows=as_sequence(rows), complete=True)

    def _look_up(self, asking: set[int], spelling: bool) -> dict[str, Term]:
        """The terms that have hits, by stem. An unquoted word also finds its other forms, or is corrected."""
        quoted = {word for phrase in self.phrases for word in terms.query_words(phrase)}
        inflections = Inflections(self._snapshot, self.text)
        found: dict[str, Term] = {}
        for word in self._words_to_search():
            forms = () if word in quoted else inflections.other_forms(word)
            term = found.get(self._stems[word]) or self._term(word, self._stems[word], forms)
            correctable = spelling and word not in quoted and len(self.corrections) < _MOST_CORRECTIONS
            unheard_of = term.complete and all(row >> BLOCK_SHIFT in asking for row in term.rows)
            if _HASH.fullmatch(word) and (unheard_of or (len(word) >= _PRINTED_HASH and not word.isdigit())):
                term = self._hash(word)
            elif unheard_of and correctable and (better := correct(self._snapshot, word)):
                self.corrections.append(Correction(word, better))
                self._stems[word] = terms.stem(better)
                term = self._term(better, self._stems[word])
            if self._fields is not None:
                term = term._replace(rows=self._in_fields(term.rows), complete=True)
            if term.rows:
                found[term.stem] = term
            else:
                self.absent.append(term)
        return found

    def _in_fields(self, rows: Sequence[int]) -> Sequence[int]:
        return rows if self._fields is None else as_sequence(posting_lists.in_fields(as_array(rows), self._fields))

    def _hash(self, word: str) -> Term:
        """A hash is found in its longer and its shorter forms too. All of them begin with the term's word."""
        stem = self._stems[word]
        shorter = [terms.stem(word[:length]) for length in range(_PRINTED_HASH, len(word))]
        rows = text_index.rows_with_any(self._snapshot, [stem, *shorter], or_beginning=word)
        return Term(word[:_PRINTED_HASH], stem, self._weight(len(rows)), rows, complete=True)

    def _term(self, word: str, stem: str, forms: tuple[str, ...] = ()) -> Term:
        """At first, readings are searched for the rarer words only: a common one in them tells little, at much cost."""
        term = Term(word, stem, 0, [], complete=False, forms=forms)
        rows = as_sequence(self._postings.passages(term.stems))
        term = term._replace(rows=rows)
        if len(rows) <= self._common:
            term = self.in_full(term)
        return term._replace(weight=self._weight(max(len(term.rows), len(rows) * _ALL_TO_UNREAD)))

    def _pair(self, stems: tuple[str, str]) -> Term:
        forms = product(*(self._found[stem].stems for stem in stems))
        rows = as_sequence(self._postings.with_any_phrase(islice(forms, _MOST_FORMS_OF_A_PAIR)))
        return Term("", " ".join(stems), self._weight(len(rows)), self._in_fields(rows), complete=True)

    def _weight(self, uses: float) -> float:
        uses = min(self._passages, uses)
        return math.log(1 + (self._passages - uses + 0.5) / (uses + 0.5))

    def _without_ubiquitous(self, words: list[str]) -> list[str]:
        """Beside enough telling words, one that most turns hold changes no ranking, and has the longest list."""
        if not _ENOUGH_WORDS < len(words) <= limits.QUERY_WORDS or self._passages < _LARGE_INDEX:
            return words
        most = self._snapshot.block_count() * _UBIQUITOUS
        uses = {word: vocabulary.uses(self._snapshot, word) for word in words}
        telling = [word for word in words if 0 < uses[word] <= most]
        return [word for word in words if uses[word] <= most] if len(telling) >= _ENOUGH_WORDS else words

    def _words_to_search(self) -> list[str]:
        """A long query keeps its rarest words, and few of its common ones."""
        words = self._without_ubiquitous(list(self._stems))
        if len(words) <= _SHORT_QUERY:
            return words
        words = list(dict.fromkeys(words[:_CONSIDERED] + words[-_CONSIDERED:]))
        very_common = 2 * self._common
        uses = {word: self._postings.rough_uses(self._stems[word], very_common) for word in words}
        known = [word for word in words if uses[word]]
        rarest = sorted(known, key=lambda word: (word.isdigit(), uses[word]))[: limits.QUERY_WORDS]
        kept = rarest[:_SHORT_QUERY] + [word for word in rarest[_SHORT_QUERY:] if uses[word] < very_common]
        perhaps_misspelt = [word for word in words if not uses[word]] if len(words) <= limits.QUERY_WORDS else []
        return kept + perhaps_misspelt
