"""Scoring passages with BM25, from their posting lists alone."""

import heapq
import sys
from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.index.passages import BLOCK_SHIFT, LENGTH_MASK, WEIGHT_MASK, Field, block_span, field_of
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.question import Question, Term
from agent_history_core.queries.common.scope import Visible


class Signals(NamedTuple):
    """Each signal's weight beside the best passage's, which is 1. The benchmark switches them off one by one."""

    fields: float = 1  # prompts above answers, and those above tool output
    pairs: float = 0.5
    stress: float = 1
    support: float = 0.3  # a session's further passages
    turn: float = 0.6  # the query's words spread over one stretch of a turn
    title: float = 0.1
    graph: float = 0.1
    spelling: float = 1


_FIELD_WEIGHTS = {
    Field.PROMPT: 4,
    Field.ANSWER: 2,
    Field.NOTE: 1,
    Field.COMMAND: 1,
    Field.CHANGE: 0.6,
    Field.FAILURE: 1,
    Field.OUTPUT: 0.5,
    Field.READING: 0.25,
}
_K1, _B, _USUAL_LENGTH = 1.2, 0.75, 128
_STRESSED_COUNT = 3  # what "more than once" counts as
_FIRST_RUN = 60  # passages; each further run is four times as long
_FEW_BLOCKS = 20  # are cut out of a posting list one by one
_OPENING_POSTINGS = 2000  # the rarest terms, up to this many postings, choose the first candidates
_OPENING_SHARE = 6  # or up to one in this many of all the query's postings


def _impacts(count: int, weights: dict[Field, float]) -> list[float]:
    """BM25's term-frequency part, for each field and length class: a table that a rowid's low byte indexes."""
    table = []
    for low in range(WEIGHT_MASK + 1):
        frequency = count * weights.get(Field(field_of(low)), 1)
        length = 2 ** (((low & LENGTH_MASK) + 0.5) / 2)
        table.append(frequency * (_K1 + 1) / (frequency + _K1 * (1 - _B + _B * length / _USUAL_LENGTH)))
    return table


_ONCE, _OFTEN = _impacts(1, _FIELD_WEIGHTS), _impacts(_STRESSED_COUNT, _FIELD_WEIGHTS)
_ROW_WEIGHTS = [_FIELD_WEIGHTS[Field(field_of(low))] for low in range(WEIGHT_MASK + 1)]


class PassageScores:
    """Scores a question's visible passages, and hands them out best first, in ever longer runs."""

    def __init__(self, snapshot: Snapshot, question: Question, visible: Visible, signals: Signals) -> None:
        self._snapshot, self._question, self._visible, self._signals = snapshot, question, visible, signals

    def runs(self, among: set[int] | None) -> Iterator[dict[int, float]]:
        """Each run maps rowids to scores. Passages that hold only common words come last, and only if asked for."""
        question, pair_weight = self._question, self._signals.pairs
        terms = sorted((self._narrowed(term, among) for term in question.terms), key=lambda term: len(term.rows))
        pairs = [self._narrowed(pair, among) for pair in question.pairs()] if pair_weight else []
        pairs = [pair._replace(weight=pair.weight * pair_weight) for pair in pairs]
        yield from self._best_first(self._scores(terms + pairs, _longest_opening_list(terms)))
        terms = [self._narrowed(question.in_full(term), among) for term in question.terms]
        yield from self._best_first(self._scores(terms + pairs, sys.maxsize))

    def spread(self, block: int) -> float:
        """BM25 for a whole block, which rewards a query whose words are shared among its messages."""
        total = 0.0
        for term in self._question.terms:
            start, end = block_span(term.rows, block)
            if end > start:
                frequency = sum([_ROW_WEIGHTS[row & WEIGHT_MASK] for row in term.rows[start:end]])
                total += term.weight * frequency / (frequency + _K1)
        return total

    def _narrowed(self, term: Term, among: set[int] | None) -> Term:
        rows, allowed, hidden = term.rows, self._visible.allowed, self._visible.asking
        if among is not None:
            rows = [row for row in rows if row in among]
        if allowed is not None:
            rows = [row for row in rows if row >> BLOCK_SHIFT in allowed]
        if len(hidden) > _FEW_BLOCKS:
            return term._replace(rows=[row for row in rows if row >> BLOCK_SHIFT not in hidden])
        for block in hidden:
            start, end = block_span(rows, block)
            if end > start:
                rows = rows[:start] + rows[end:]
        return term._replace(rows=rows)

    def _scores(self, terms: list[Term], longest: int) -> dict[int, float]:
        once, often = (_ONCE, _OFTEN) if self._signals.fields else (_impacts(1, {}), _impacts(_STRESSED_COUNT, {}))
        scores = {row: weight * once[row & WEIGHT_MASK] for row, weight in _summed_weights(terms, longest).items()}
        if self._signals.stress:
            for term in self._question.terms:
                for row in filter(scores.__contains__, self._question.stressed(term)):
                    scores[row] += term.weight * (often[row & WEIGHT_MASK] - once[row & WEIGHT_MASK])
        return scores

    def _best_first(self, scores: dict[int, float]) -> Iterator[dict[int, float]]:
        count = _FIRST_RUN
        while scores:
            yield {row: scores.pop(row) for row in self._best(scores, count)}
            count *= 4

    def _best(self, scores: dict[int, float], count: int) -> list[int]:
        """The best passages. Equal ones at the cut all go in, unless they are very many: then the latest do."""
        floor = heapq.nlargest(count, scores.values())[-1]
        rows = [row for row, score in scores.items() if score >= floor]
        if len(rows) <= 3 * count:
            return rows
        latest = self._snapshot.latest_block_ids([row >> BLOCK_SHIFT for row in rows if scores[row] == floor], count)
        return [row for row in rows if row >> BLOCK_SHIFT in latest or scores[row] > floor]


def _longest_opening_list(rarest_first: list[Term]) -> int:
    """How long a posting list may be and still bring in first candidates. The shortest that has any always does."""
    room = max(_OPENING_POSTINGS, sum(len(term.rows) for term in rarest_first) // _OPENING_SHARE)
    longest = 0
    for term in rarest_first:
        room -= len(term.rows)
        if room >= 0 or not longest:
            longest = len(term.rows)
    return max(longest, _OPENING_POSTINGS // 5)


def _summed_weights(terms: list[Term], longest: int) -> dict[int, float]:
    """For each passage in the lists up to a length, the weights of the terms that it holds. Longer lists only add."""
    short = sorted((term for term in terms if len(term.rows) <= longest), key=lambda term: -len(term.rows))
    sums = dict.fromkeys(short[0].rows, short[0].weight) if short else {}
    for term in short[1:]:
        weight, so_far = term.weight, sums.get
        for row in term.rows:
            sums[row] = so_far(row, 0.0) + weight
    for term in (term for term in terms if len(term.rows) > longest):
        weight = term.weight
        for row in filter(sums.__contains__, term.rows):
            sums[row] += weight
    return sums
