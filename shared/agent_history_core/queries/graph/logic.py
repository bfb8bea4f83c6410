"""search_graph: sessions related to a problem, through the entities that they share with its best text hits."""

from bisect import bisect_left
from collections import defaultdict
from itertools import islice

from agent_history_core.caller import Caller
from agent_history_core.index.store.schema import BLOCK_SHIFT
from agent_history_core.queries.common import entity_graph
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.entity_graph import Entity
from agent_history_core.queries.common.history import BlockRef, History
from agent_history_core.queries.common.question import Question, checked
from agent_history_core.queries.common.ranking import Ranked, Ranking, Signals
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.graph.types import GraphResult, Relative, SearchGraph

_SEEDS = 3
_SEED_SHARE = 0.7  # of the best hit's score
_FOLLOWED = 30
_FOLLOWED_MENTIONS = 1500
_KIND_WEIGHTS = {"error": 1.0, "path": 1.0, "api": 0.8, "topic": 0.7, "command": 0.6}
_NAMED_WEIGHT = 2.0
_LINK_SHARE = 0.6  # what the best-linked session scores, where the best text hit scores 1
_FAINT = 0.04  # a session linked more weakly than this shares only what everyone shares
_SHOWN = 6


def search_graph(history: History, request: SearchGraph, caller: Caller) -> GraphResult:
    db, text = history.db, checked("query", request.query)
    scope = Scope(db, request, caller)
    allowed, omitted = scope.blocks(), asking_blocks(history, caller, text)
    question, named = Question(db, text, omitted), entity_graph.named(db, text)
    ranking = Ranking(history, question, allowed, omitted, entity_graph.relevance(db, named), Signals())
    hits = list(islice(ranking.sessions(), max(request.limit, _SEEDS)))
    seeds = hits
    if allowed is not None:  # the way to a session inside the filters may lead through one outside them
        seeds = list(islice(Ranking(history, question, None, omitted, {}, Signals()).sessions(), _SEEDS))
    shared = _follow(history, _weights(history, named, seeds[:_SEEDS]), allowed, omitted)
    strength = {session: _strength(found) for session, found in shared.items()}
    best = max([0.5, *strength.values()])
    scores = {session: _LINK_SHARE * value / best for session, value in strength.items() if value >= _FAINT}
    refs = {session: _busiest(shared[session]) for session in scores}
    for hit in hits:
        scores[hit.ref.session] = scores.get(hit.ref.session, 0) + hit.score**2
        refs[hit.ref.session] = hit.ref
    order = sorted(scores, key=lambda s: (-round(scores[s], 9), -refs[s].started, history.session(s).sid))
    results = [
        _relative(history, question, refs[session], scores[session] / (1 + _LINK_SHARE), shared.get(session, {}))
        for session in order[: request.limit]
    ]
    return GraphResult(results=results, notes=scope.notes)


_Shared = dict[Entity, tuple[float, list[BlockRef]]]


def _weights(history: History, named: list[Entity], seeds: list[Ranked]) -> dict[Entity, float]:
    """The entities worth following: those that the query names, and those beside its best hits."""
    weights: dict[Entity, float] = defaultdict(float)
    for entity in named:
        weights[entity] = _NAMED_WEIGHT * entity.rarity
    for seed in [seed for seed in seeds if seed.score >= _SEED_SHARE * seeds[0].score]:
        near = [ref.id for ref in history.turn(seed.ref.file, seed.ref.turn) if abs(ref.seq - seed.ref.seq) <= 1]
        for entity in entity_graph.within(history.db, near):
            weights[entity] += seed.score**2 * entity.rarity * _KIND_WEIGHTS[entity.name.partition(":")[0]]
    return weights


def _follow(
    history: History, weights: dict[Entity, float], allowed: set[int] | None, omitted: set[int]
) -> dict[int, _Shared]:
    """For each session, the entities that it has of these, with their weights and blocks."""
    room = _FOLLOWED_MENTIONS
    found: dict[Entity, list[int]] = {}
    for entity in sorted(weights, key=lambda e: (e.blocks == 1, -round(weights[e], 9), e.name)):
        if len(found) < _FOLLOWED and (entity.blocks <= room or not found):
            room -= entity.blocks
            blocks = entity_graph.mentioning(history.db, entity.id)
            found[entity] = [b for b in blocks if b not in omitted and (allowed is None or b in allowed)]
    refs = history.refs({block for blocks in found.values() for block in blocks})
    shared: dict[int, _Shared] = defaultdict(dict)
    for entity, blocks in found.items():
        for ref in filter(None, map(refs.get, blocks)):
            shared[ref.session].setdefault(entity, (weights[entity], []))[1].append(ref)
    return shared


def _strength(shared: _Shared) -> float:
    """Each further entity adds less, so that a long session is not related to everything."""
    weights = sorted((weight for weight, _ in shared.values()), reverse=True)
    return sum(weight / number for number, weight in enumerate(weights, 1))


def _busiest(shared: _Shared) -> BlockRef:
    weights: dict[BlockRef, float] = defaultdict(float)
    for weight, refs in shared.values():
        for ref in refs:
            weights[ref] += weight
    return min(weights, key=lambda ref: (-round(weights[ref], 9), ref.order))


def _relative(history: History, question: Question, ref: BlockRef, score: float, shared: _Shared) -> Relative:
    blocks = {block.id for block in history.select("f.session = ?", ref.session)}
    said = [term.word for term in question.terms if not blocks.isdisjoint(_blocks_near(term.rows, blocks))]
    why = [entity.name for entity in sorted(shared, key=lambda e: (-round(shared[e][0], 9), e.name))][:_SHOWN]
    beside = [entity for entity in entity_graph.within(history.db, [ref.id]) if entity.name not in why]
    kinds: dict[str, list[str]] = defaultdict(list)
    for entity in sorted(beside, key=lambda entity: (entity.blocks == 1, entity.blocks, entity.name)):
        kinds[entity.name.partition(":")[0]].append(entity.name)
    related = [names[rank] for rank in range(_SHOWN) for _, names in sorted(kinds.items()) if rank < len(names)]
    return Relative(
        **history.place(ref),
        score=round(score, 3),
        problem=history.request(ref, 200),
        why=why or [f"text:{word}" for word in said[:3]],
        related=related[: _SHOWN + 2],
        text_match=bool(said),
    )


def _blocks_near(rows: list[int], blocks: set[int]) -> list[int]:
    """For each block, the first block from there on that the rows touch."""
    places = (bisect_left(rows, block << BLOCK_SHIFT) for block in blocks)
    return [rows[place] >> BLOCK_SHIFT for place in places if place < len(rows)]
