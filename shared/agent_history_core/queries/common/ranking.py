"""Ranking sessions: BM25 over passages, then evidence from each session's turns, title and entities.

Scores and ties never depend on row ids, so equal histories give equal answers.
"""

import heapq
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import NamedTuple

from agent_history_core.index.store.schema import BLOCK_SHIFT, FIELD_SHIFT, Field
from agent_history_core.queries.common.history import BlockRef, History
from agent_history_core.queries.common.question import Question, Term, expression
from agent_history_core.queries.common.scope import AMONG, as_list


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


class Ranked(NamedTuple):
    score: float
    ref: BlockRef
    rows: list[int]  # its best passages in that turn, the best first


_Hit = tuple[float, BlockRef, int]  # a passage: its score, block and rowid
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
_ECHO = 0.4  # a turn that only consulted history retells what the original says
_DEPTH = 60
_SUPPORTING = 3
_WEIGHED = 12
_OPENING_POSTINGS = 2000  # the rarest terms, up to this many postings, choose the first candidates
_OPENING_SHARE = 6  # or up to one in this many of all the query's postings


def _impacts(count: int, weights: dict[Field, float]) -> list[float]:
    """BM25's term-frequency part, for each value of a rowid's low byte."""
    table = []
    for low in range(256):
        frequency, length = count * weights.get(Field(low >> FIELD_SHIFT), 1), 2 ** ((low % 32 + 0.5) / 2)
        table.append(frequency * (_K1 + 1) / (frequency + _K1 * (1 - _B + _B * length / _USUAL_LENGTH)))
    return table


_WEIGHTED = (_impacts(1, _FIELD_WEIGHTS), _impacts(_STRESSED_COUNT, _FIELD_WEIGHTS))
_ROW_WEIGHTS = [_FIELD_WEIGHTS[Field(low >> FIELD_SHIFT)] for low in range(256)]


class Ranking:
    def __init__(
        self,
        history: History,
        question: Question,
        allowed: set[int] | None,
        omitted: set[int],
        linked: dict[int, float],
        signals: Signals,
    ) -> None:
        """`allowed` and `omitted` are blocks. `linked` gives blocks their graph relevance, up to 1."""
        self._history, self._question, self._signals = history, question, signals
        self._allowed, self._omitted, self._linked = allowed, omitted, linked
        self._titled = titled_sessions(history, {term.stem: term.weight for term in question.terms})
        self._scale: tuple[float, float] | None = None

    def sessions(
        self, among: set[int] | None = None, holds: Callable[[int], bool] | None = None, by_turn: bool = False
    ) -> Iterator[Ranked]:
        """Every matching session (or turn), best first. Deeper ones cost nothing until they are asked for."""
        given: set[tuple[int, ...]] = set()
        ceiling = float("inf")
        for rows in self._tiers(among):
            for ranked in self._rank([pair for pair in rows if holds is None or holds(pair[0])], by_turn):
                if (key := _key(ranked.ref, by_turn)) not in given:
                    given.add(key)
                    ceiling = min(ceiling, ranked.score)
                    yield ranked._replace(score=ceiling)

    def _tiers(self, among: set[int] | None) -> Iterator[list[tuple[int, float]]]:
        """Scored passages in ever longer runs. Passages that hold only common words come last."""
        found = sorted((self._within(term, among) for term in self._question.terms), key=lambda term: len(term.rows))
        pairs = [self._within(pair, among) for pair in self._question.pairs()] if self._signals.pairs else []
        pairs = [pair._replace(weight=pair.weight * self._signals.pairs) for pair in pairs]
        room, most = max(_OPENING_POSTINGS, sum(len(term.rows) for term in found) // _OPENING_SHARE), 0
        for term in found:
            if (room := room - len(term.rows)) >= 0 or not most:
                most = len(term.rows)
        yield from self._runs(self._score(found + pairs, max(most, _OPENING_POSTINGS // 5)))
        found = [self._within(self._question.in_full(term), among) for term in self._question.terms]
        yield from self._runs(self._score(found + pairs, sys.maxsize))

    def _runs(self, scores: dict[int, float]) -> Iterator[list[tuple[int, float]]]:
        depth = _DEPTH
        while scores:
            yield [(row, scores.pop(row)) for row in self._best(scores, depth)]
            depth *= 4

    def _best(self, scores: dict[int, float], depth: int) -> list[int]:
        """The best passages. Equal ones at the cut all go in, unless they are very many: then the latest do."""
        floor = heapq.nlargest(depth, scores.values())[-1]
        rows = [row for row, score in scores.items() if score >= floor]
        if len(rows) <= 3 * depth:
            return rows
        latest = self._history.db.execute(
            f"SELECT id FROM blocks WHERE id {AMONG} ORDER BY started DESC, lead, seq LIMIT ?",
            (as_list([row >> BLOCK_SHIFT for row in rows if scores[row] == floor]), depth),
        )
        blocks = {block for (block,) in latest}
        return [row for row in rows if row >> BLOCK_SHIFT in blocks or scores[row] > floor]

    def _within(self, term: Term, among: set[int] | None) -> Term:
        rows, allowed = term.rows, self._allowed
        if among is not None:
            rows = [row for row in rows if row in among]
        if allowed is not None:
            rows = [row for row in rows if row >> BLOCK_SHIFT in allowed]
        for block in self._omitted:
            start, end = _span(rows, block)
            rows = rows[:start] + rows[end:] if end > start else rows
        return term._replace(rows=rows)

    def _score(self, lists: list[Term], longest: int) -> dict[int, float]:
        """Score the passages in the lists up to a length. Longer lists only add to those."""
        signals = self._signals
        once, often = _WEIGHTED if signals.fields else (_impacts(1, {}), _impacts(_STRESSED_COUNT, {}))
        short = sorted((term for term in lists if len(term.rows) <= longest), key=lambda term: -len(term.rows))
        sums = dict.fromkeys(short[0].rows, short[0].weight) if short else {}
        for term in short[1:]:
            weight, so_far = term.weight, sums.get
            for row in term.rows:
                sums[row] = so_far(row, 0.0) + weight
        for term in (term for term in lists if len(term.rows) > longest):
            weight = term.weight
            for row in filter(sums.__contains__, term.rows):
                sums[row] += weight
        scores = {row: total * once[row & 255] for row, total in sums.items()}
        for term in self._question.terms if signals.stress else ():
            for row in filter(scores.__contains__, self._question.stressed(term)):
                scores[row] += term.weight * (often[row & 255] - once[row & 255])
        return scores

    def _rank(self, rows: list[tuple[int, float]], by_turn: bool) -> Iterator[Ranked]:
        """Group the passages, and weigh the further signals for a few groups at a time, strongest first."""
        signals = self._signals
        refs = self._history.refs({row >> BLOCK_SHIFT for row, _ in rows})
        groups: dict[tuple[int, ...], list[_Hit]] = defaultdict(list)
        for row, score in rows:
            if ref := refs.get(row >> BLOCK_SHIFT):
                groups[_key(ref, by_turn)].append((score * _ECHO if ref.echo else score, ref, row))
        found = [
            (self._supported(sorted(map(itemgetter(0), hits), reverse=True)), hits, max(h[1].started for h in hits))
            for hits in groups.values()
        ]
        found.sort(
            key=lambda group: (-round(group[0], 9), -group[2], group[1][0][1].sid, min(h[1][2:4] for h in group[1]))
        )
        for start in range(0, len(found), _WEIGHED):
            few = found[start : start + _WEIGHED]
            for _, hits, _ in few:
                hits.sort(key=lambda hit: (-hit[0], hit[1].order, hit[2] % (1 << BLOCK_SHIFT)))
            spreads = [max(map(self._spread, {hit[1] for hit in hits[:2]})) for _, hits, _ in few]
            self._scale = self._scale or (few[0][0], max(spreads) or 1)
            scored = []
            for (strength, hits, _), spread in zip(few, spreads, strict=True):
                score = strength / self._scale[0] + signals.turn * spread / self._scale[1]
                score += signals.title * self._titled.get(hits[0][1].session, 0)
                score += signals.graph * max(self._linked.get(hit[1].id, 0) for hit in hits)
                scored.append((score / (1 + signals.turn + signals.title + signals.graph), hits))
            scored.sort(key=lambda pair: -round(pair[0], 9))
            yield from (self._best_turn(score, hits) for score, hits in scored)

    def _supported(self, scores: list[float]) -> float:
        return scores[0] + self._signals.support * sum(s / n for n, s in enumerate(scores[1 : 1 + _SUPPORTING], 1))

    def _best_turn(self, score: float, hits: list[_Hit]) -> Ranked:
        turns: dict[tuple[int, ...], list[_Hit]] = defaultdict(list)
        for hit in hits:
            turns[_key(hit[1], by_turn=True)].append(hit)
        best = max(turns.values(), key=lambda turn: self._supported([hit[0] for hit in turn]))
        return Ranked(score, best[0][1], list(map(itemgetter(2), best[: 1 + _SUPPORTING])))

    def _spread(self, ref: BlockRef) -> float:
        total = 0.0
        for term in self._question.terms if self._signals.turn else ():
            start, end = _span(term.rows, ref.id)
            if end > start:
                frequency = sum([_ROW_WEIGHTS[row & 255] for row in term.rows[start:end]])
                total += term.weight * frequency / (frequency + _K1)
        return total * (_ECHO if ref.echo else 1)


def titled_sessions(history: History, weights: dict[str, float]) -> dict[int, float]:
    """For each session, the share of the terms' weight that its given title holds."""
    found = {}
    total = sum(weights.values())
    match = " OR ".join(expression([stem]) for stem in weights)
    for session, title in history.db.execute("SELECT rowid, terms FROM titles(?)", (match,)) if match else ():
        found[session] = sum(weights.get(term, 0) for term in dict.fromkeys(title.split())) / total
    return found


def _key(ref: BlockRef, by_turn: bool) -> tuple[int, ...]:
    return (ref.file, ref.turn) if by_turn else (ref.session,)


def _span(rows: list[int], block: int) -> tuple[int, int]:
    start = bisect_left(rows, block << BLOCK_SHIFT)
    return start, bisect_left(rows, (block + 1) << BLOCK_SHIFT, start, min(len(rows), start + 128))
