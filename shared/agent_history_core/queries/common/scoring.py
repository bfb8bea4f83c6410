"""Scoring passages with BM25, from their posting lists alone."""

import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from agent_history_core.index import posting_lists
from agent_history_core.index.passages import BLOCK_SHIFT, LENGTH_MASK, WEIGHT_MASK, Field, field_of
from agent_history_core.index.posting_lists import as_array
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.question import Question, Term
from agent_history_core.queries.common.scope import Visible
from agent_history_core.system.arrays import Flags, Floats, Integers, np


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
_OPENING_POSTINGS = 2000  # the rarest terms, up to this many postings, choose the first candidates
_OPENING_SHARE = 6  # or up to one in this many of all the query's postings


def _impacts(count: int, weights: dict[Field, float]) -> Floats:
    """BM25's term-frequency part, for each field and length class: a table that a rowid's low byte indexes."""
    table = []
    for low in range(WEIGHT_MASK + 1):
        frequency = count * weights.get(Field(field_of(low)), 1)
        length = 2 ** (((low & LENGTH_MASK) + 0.5) / 2)
        table.append(frequency * (_K1 + 1) / (frequency + _K1 * (1 - _B + _B * length / _USUAL_LENGTH)))
    return np.array(table)


_ONCE, _OFTEN = _impacts(1, _FIELD_WEIGHTS), _impacts(_STRESSED_COUNT, _FIELD_WEIGHTS)
_ROW_WEIGHTS = [_FIELD_WEIGHTS[Field(field_of(low))] for low in range(WEIGHT_MASK + 1)]


class _List(NamedTuple):
    """A posting list, and what it adds to the score of each of its passages."""

    rows: Integers
    gains: Floats  # by a rowid's low byte


class _Scored(NamedTuple):
    """Passages with their scores."""

    rows: Integers
    scores: Floats

    def only(self, kept: Flags) -> "_Scored":
        return _Scored(self.rows[kept], self.scores[kept])


class PassageScores:
    """Scores a question's visible passages, and hands them out best first, in ever longer runs."""

    def __init__(self, snapshot: Snapshot, question: Question, visible: Visible, signals: Signals) -> None:
        self._snapshot, self._question, self._visible, self._signals = snapshot, question, visible, signals
        self._once = _ONCE if signals.fields else _impacts(1, {})
        self._often = _OFTEN if signals.fields else _impacts(_STRESSED_COUNT, {})

    def runs(self, among: set[int] | None) -> Iterator[dict[int, float]]:
        """Each run maps rowids to scores. Passages that hold only common words come last, and only if asked for."""
        question, pair_weight = self._question, self._signals.pairs
        wanted = None if among is None else as_array(sorted(among))

        def lists(terms: Iterable[Term], weight: float = 1) -> list[_List]:
            return [_List(self._narrowed(term, wanted), weight * term.weight * self._once) for term in terms]

        words, pairs = lists(question.terms), lists(question.pairs(), pair_weight) if pair_weight else []
        yield from self._best_first(self._scores(words + pairs, _longest_opening_list(words)))
        words = lists(map(question.in_full, question.terms))
        yield from self._best_first(self._scores(words + pairs, sys.maxsize))

    def spreads(self, blocks: set[int]) -> dict[int, float]:
        """BM25 for whole blocks, which rewards a query whose words are shared among a block's messages."""
        totals = dict.fromkeys(blocks, 0.0)
        bounds = as_array([(block + step) << BLOCK_SHIFT for block in totals for step in (0, 1)])
        for term in self._question.terms:
            places = as_array(term.rows).searchsorted(bounds).tolist()
            for block, start, end in zip(totals, places[::2], places[1::2], strict=True):
                if end > start:
                    frequency = 0.0
                    for row in term.rows[start:end]:
                        frequency += _ROW_WEIGHTS[row & WEIGHT_MASK]
                    totals[block] += term.weight * frequency / (frequency + _K1)
        return totals

    def _narrowed(self, term: Term, among: Integers | None) -> Integers:
        rows = as_array(term.rows)
        if among is not None:
            rows = rows[posting_lists.are_among(rows, among)]
        if self._shown is not None:
            rows = rows[self._shown.take(rows >> BLOCK_SHIFT, mode="clip")]
        return rows

    @cached_property
    def _shown(self) -> Flags | None:
        """By block, whether it is visible. The last entry stands for all later blocks. None if every block is."""
        allowed, hidden = self._visible.allowed, self._visible.asking
        if allowed is None and not hidden:
            return None
        shown = np.full(max(max(allowed or [0]), max(hidden, default=0)) + 2, allowed is None)
        shown[list(allowed or ())] = True
        shown[list(hidden)] = False
        return shown

    def _scores(self, lists: list[_List], longest: int) -> _Scored:
        """Of the passages in the lists up to a length. Longer lists only add to those."""
        opening = [found for found in lists if len(found.rows) <= longest]
        adding = [found for found in lists if len(found.rows) > longest]
        if self._signals.stress:
            question, gain = self._question, self._often - self._once
            adding += [_List(as_array(question.stressed(term)), term.weight * gain) for term in question.terms]
        return _summed(opening, adding)

    def _best_first(self, scored: _Scored) -> Iterator[dict[int, float]]:
        count = _FIRST_RUN
        while len(scored.rows):
            is_best = self._are_best(scored, count)
            best = scored.only(is_best)
            yield dict(zip(best.rows.tolist(), best.scores.tolist(), strict=True))
            scored, count = scored.only(~is_best), count * 4

    def _are_best(self, scored: _Scored, count: int) -> Flags:
        """The best passages. Equal ones at the cut all go in, unless they are very many: then the latest do."""
        rows, scores = scored
        cut = max(0, len(scores) - count)
        floor = np.partition(scores, cut)[cut]
        is_best: Flags = scores >= floor
        if np.count_nonzero(is_best) > 3 * count:
            is_tied = scores == floor
            blocks = rows[is_tied] >> BLOCK_SHIFT
            latest = self._snapshot.latest_block_ids(blocks.tolist(), count)
            is_best[is_tied] = posting_lists.are_among(blocks, as_array(sorted(latest)))
        return is_best


def _longest_opening_list(lists: list[_List]) -> int:
    """How long a posting list may be and still bring in first candidates. The shortest that has any always does."""
    lengths = sorted(len(found.rows) for found in lists)
    room = max(_OPENING_POSTINGS, sum(lengths) // _OPENING_SHARE)
    longest = 0
    for length in lengths:
        room -= length
        if room >= 0 or not longest:
            longest = length
    return max(longest, _OPENING_POSTINGS // 5)


def _summed(opening: list[_List], adding: list[_List]) -> _Scored:
    """For each passage of the opening lists, what it gains from all the lists that hold it.

    Each posting gets its list's number as further low bits. One sort then brings a passage's postings together, with
    those of opening lists first, and a posting's low bits are its place in one table of gains.
    """
    if not any(len(found.rows) for found in opening):
        return _Scored(np.empty(0, np.int64), np.empty(0))
    lists = opening + adding
    bits = len(lists).bit_length()
    gains = np.zeros((WEIGHT_MASK + 1, 1 << bits))
    gains[:, : len(lists)] = np.transpose([found.gains for found in lists])
    sieve = posting_lists.Sieve(found.rows for found in opening)
    rows = [found.rows for found in opening] + [sieve.passed(found.rows) for found in adding]
    postings = np.concatenate([of_list << bits | number for number, of_list in enumerate(rows)])
    postings.sort()
    starts = np.flatnonzero(posting_lists.begins_a_run(postings >> bits))
    scores = np.add.reduceat(gains.take(postings & (gains.size - 1)), starts)
    first = postings[starts]
    return _Scored(first >> bits, scores).only(first & ((1 << bits) - 1) < len(opening))
