"""Ranking sessions: their best passages, then evidence from each one's turns, title and entities.

Scores and ties never depend on row ids, so equal histories give equal answers.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from agent_history_core.index.passages import BLOCK_SHIFT, SLOT_MASK
from agent_history_core.index.projections.titles import TitleTerms
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import Question
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.common.scoring import PassageScores, Signals

__all__ = ["Ranked", "Ranking", "Signals", "rounded", "titled_sessions"]

_ONLY_CONSULTED = 0.4  # the weight of a turn that only consulted history, and so retells what the original says
_SUPPORTING = 3  # further passages that count beside a group's best
_WEIGHED_AT_ONCE = 12


class Ranked(NamedTuple):
    """A session or a turn in its place in the ranking."""

    score: float
    ref: BlockRef
    rows: list[int]  # its best passages in that turn, the best first

    def key(self, by_turn: bool) -> tuple[int, ...]:
        """Names its turn, or its session."""
        return _group_key(self.ref, by_turn)


class _Hit(msgspec.Struct):
    """A passage that matched."""

    score: float
    ref: BlockRef
    row: int


class _Group(msgspec.Struct):
    """One session's hits, or one turn's."""

    strength: float
    hits: list[_Hit]


def rounded(score: float) -> float:
    """For sorting: the order in which floats were added must not part two equal scores."""
    return round(score, 9)


class Ranking:
    """One question's ranking. It owns the scale, which the strongest candidates set for all that follow."""

    def __init__(
        self, history: History, question: Question, visible: Visible, linked: dict[int, float], signals: Signals
    ) -> None:
        """`linked` gives blocks their graph relevance, up to 1."""
        self._history, self._linked, self._signals = history, linked, signals
        self._passages = PassageScores(history.snapshot, question, visible, signals)
        self._titled = titled_sessions(history, {term.stem: term.weight for term in question.terms})
        self._top_strength = self._top_spread = 0.0

    def sessions(
        self, among: set[int] | None = None, holds: Callable[[int], bool] | None = None, by_turn: bool = False
    ) -> Iterator[Ranked]:
        """Every matching session (or turn), best first. Deeper ones cost nothing until they are asked for."""
        given: set[tuple[int, ...]] = set()
        ceiling = float("inf")
        for run in self._passages.runs(among):
            scores = {row: score for row, score in run.items() if holds(row)} if holds else run
            for score, hits in self._rank(self._groups(scores, by_turn)):
                if (key := _group_key(hits[0].ref, by_turn)) not in given:
                    given.add(key)
                    ceiling = min(ceiling, score)
                    yield self._best_turn(ceiling, hits)

    def _groups(self, scores: dict[int, float], by_turn: bool) -> list[_Group]:
        """The strongest first; of equals, the latest."""
        refs = self._history.refs({row >> BLOCK_SHIFT for row in scores})
        hits: dict[tuple[int, ...], list[_Hit]] = defaultdict(list)
        for row, score in scores.items():
            if ref := refs.get(row >> BLOCK_SHIFT):
                hits[_group_key(ref, by_turn)].append(_Hit(_discounted(score, ref), ref, row))
        return sorted((_Group(self._strength(found), found) for found in hits.values()), key=_group_order)

    def _rank(self, groups: list[_Group]) -> Iterator[tuple[float, list[_Hit]]]:
        """The further signals cost more, so they are weighed for a few groups at a time."""
        for start in range(0, len(groups), _WEIGHED_AT_ONCE):
            yield from self._weigh(groups[start : start + _WEIGHED_AT_ONCE])

    def _weigh(self, groups: list[_Group]) -> Iterator[tuple[float, list[_Hit]]]:
        for group in groups:
            if len(group.hits) > 1:
                group.hits.sort(key=lambda hit: (-hit.score, hit.ref.order, hit.row & SLOT_MASK))
        spreads = self._spreads(groups)
        if not self._top_spread:
            self._top_strength, self._top_spread = groups[0].strength, max(spreads) or 1
        scores = [self._score(group, spread) for group, spread in zip(groups, spreads, strict=True)]
        for number in sorted(range(len(groups)), key=lambda number: -rounded(scores[number])):
            yield scores[number], groups[number].hits

    def _score(self, group: _Group, spread: float) -> float:
        signals = self._signals
        score = group.strength / self._top_strength + signals.turn * spread / self._top_spread
        score += signals.title * self._titled.get(group.hits[0].ref.session, 0)
        score += signals.graph * max(self._linked.get(hit.ref.id, 0) for hit in group.hits)
        return score / (1 + signals.turn + signals.title + signals.graph)

    def _strength(self, hits: list[_Hit]) -> float:
        """The best passage's score, and ever less of the next few."""
        if len(hits) == 1:
            return hits[0].score
        best, *further = sorted([hit.score for hit in hits], reverse=True)[: 1 + _SUPPORTING]
        return best + self._signals.support * sum(score / number for number, score in enumerate(further, 1))

    def _spreads(self, groups: list[_Group]) -> list[float]:
        """For each group, of the better of the blocks that hold its two best passages."""
        if not self._signals.turn:
            return [0.0] * len(groups)
        spreads = self._passages.spreads({hit.ref.id for group in groups for hit in group.hits[:2]})
        return [max(_discounted(spreads[hit.ref.id], hit.ref) for hit in group.hits[:2]) for group in groups]

    def _best_turn(self, score: float, hits: list[_Hit]) -> Ranked:
        turns: dict[tuple[int, ...], list[_Hit]] = defaultdict(list)
        for hit in hits:
            turns[_group_key(hit.ref, by_turn=True)].append(hit)
        best = max(turns.values(), key=self._strength)
        return Ranked(score, best[0].ref, [hit.row for hit in best[: 1 + _SUPPORTING]])


def titled_sessions(history: History, weights: dict[str, float]) -> dict[int, float]:
    """For each session, the share of the terms' weight that its given title holds."""
    total, titled = sum(weights.values()), history.snapshot.kept(TitleTerms)
    held: dict[int, float] = defaultdict(float)
    for stem, weight in weights.items():
        for session in titled[stem]:
            held[session] += weight
    return {session: weight / total for session, weight in held.items()}


def _discounted(score: float, ref: BlockRef) -> float:
    return score * _ONLY_CONSULTED if ref.only_consulted else score


def _group_key(ref: BlockRef, by_turn: bool) -> tuple[int, ...]:
    return (ref.file, ref.turn) if by_turn else (ref.session,)


def _group_order(group: _Group) -> tuple[float, int, str, tuple[int, int]]:
    latest = max([hit.ref.started for hit in group.hits])
    first_place = min([(hit.ref.seq, hit.ref.turn) for hit in group.hits])
    return -rounded(group.strength), -latest, group.hits[0].ref.sid, first_place
