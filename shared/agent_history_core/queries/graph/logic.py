"""search_graph: sessions related to a problem, through the entities that they share with its best text hits."""

from collections import defaultdict
from itertools import islice, zip_longest
from typing import NamedTuple

from agent_history_core.caller import Caller
from agent_history_core.index.passages import block_span
from agent_history_core.index.projections import entities
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common import entity_graph
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.entity_graph import Entity
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import Question, checked
from agent_history_core.queries.common.ranking import Ranked, Ranking, Signals, rounded
from agent_history_core.queries.common.scope import Scope, Visible
from agent_history_core.queries.graph.types import GraphResult, Relative, SearchGraph

_SEEDS = 3  # the best text hits, from whose entities the links are followed
_SEED_SHARE = 0.7  # of the best hit's score
_FOLLOWED = 30
_FOLLOWED_MENTIONS = 1500
_KIND_WEIGHTS = {"error": 1.0, "path": 1.0, "api": 0.8, "topic": 0.7, "command": 0.6}
_NAMED_WEIGHT = 2.0
_LINK_SHARE = 0.6  # what the best-linked session scores, where the best text hit scores 1
_FAINT = 0.04  # a session linked more weakly than this shares only what everyone shares
_SHOWN = 6


class _Link(NamedTuple):
    """An entity's weight for this query, and one session's blocks that mention it."""

    weight: float
    refs: list[BlockRef]


_Links = dict[Entity, _Link]


def search_graph(history: History, request: SearchGraph, caller: Caller) -> GraphResult:
    snapshot, text = history.snapshot, checked("query", request.query)
    scope = Scope(snapshot, request, caller)
    visible = Visible(scope.blocks(), asking_blocks(history, caller, text))
    question, named = Question(snapshot, text, visible.asking), entity_graph.named(snapshot, text)
    ranking = Ranking(history, question, visible, entity_graph.relevance(snapshot, named), Signals())
    hits = list(islice(ranking.sessions(), max(request.limit, _SEEDS)))
    seeds = hits[:_SEEDS]
    if visible.allowed is not None:  # the way to a session inside the filters may lead through one outside them
        unfiltered = Ranking(history, question, Visible(None, visible.asking), {}, Signals())
        seeds = list(islice(unfiltered.sessions(), _SEEDS))
    links = _follow(history, _weights(history, named, seeds), visible)
    scores, refs = _combined(links, hits)
    order = sorted(scores, key=lambda session: (-rounded(scores[session]), -refs[session].started, refs[session].sid))
    results = [
        _relative(history, question, refs[session], scores[session] / (1 + _LINK_SHARE), links.get(session, {}))
        for session in order[: request.limit]
    ]
    return GraphResult(results=results, notes=scope.notes)


def _weights(history: History, named: list[Entity], seeds: list[Ranked]) -> dict[Entity, float]:
    """The entities worth following: those that the query names, and those beside its best hits."""
    weights: dict[Entity, float] = defaultdict(float)
    for entity in named:
        weights[entity] = _NAMED_WEIGHT * entity.rarity
    for seed in [seed for seed in seeds if seed.score >= _SEED_SHARE * seeds[0].score]:
        near = [ref.id for ref in history.turn(seed.ref.file, seed.ref.turn) if abs(ref.seq - seed.ref.seq) <= 1]
        for entity in entity_graph.within(history.snapshot, near):
            weights[entity] += seed.score**2 * entity.rarity * _KIND_WEIGHTS[entity.kind]
    return weights


def _follow(history: History, weights: dict[Entity, float], visible: Visible) -> dict[int, _Links]:
    """For each session, its links through the weightiest entities. One that a single block has links nothing."""
    room = _FOLLOWED_MENTIONS
    mentions: dict[Entity, list[int]] = {}
    for entity in sorted(weights, key=lambda entity: (entity.blocks == 1, -rounded(weights[entity]), entity.name)):
        if len(mentions) < _FOLLOWED and (entity.blocks <= room or not mentions):
            room -= entity.blocks
            blocks = entities.blocks_mentioning(history.snapshot, entity.id)
            mentions[entity] = [block for block in blocks if block in visible]
    refs = history.refs({block for blocks in mentions.values() for block in blocks})
    links: dict[int, _Links] = defaultdict(dict)
    for entity, blocks in mentions.items():
        for ref in filter(None, map(refs.get, blocks)):
            links[ref.session].setdefault(entity, _Link(weights[entity], [])).refs.append(ref)
    return links


def _combined(links: dict[int, _Links], hits: list[Ranked]) -> tuple[dict[int, float], dict[int, BlockRef]]:
    """Each session's score from its links and its text together, and the block to show for it."""
    strengths = {session: _strength(found) for session, found in links.items()}
    best = max([0.5, *strengths.values()])
    scores = {session: _LINK_SHARE * strength / best for session, strength in strengths.items() if strength >= _FAINT}
    refs = {session: _busiest(links[session]) for session in scores}
    for hit in hits:
        scores[hit.ref.session] = scores.get(hit.ref.session, 0) + hit.score**2
        refs[hit.ref.session] = hit.ref
    return scores, refs


def _strength(links: _Links) -> float:
    """Each further entity adds less, so that a long session is not related to everything."""
    weights = sorted((link.weight for link in links.values()), reverse=True)
    return sum(weight / number for number, weight in enumerate(weights, 1))


def _busiest(links: _Links) -> BlockRef:
    weights: dict[BlockRef, float] = defaultdict(float)
    for link in links.values():
        for ref in link.refs:
            weights[ref] += link.weight
    return min(weights, key=lambda ref: (-rounded(weights[ref]), ref.order))


def _relative(history: History, question: Question, ref: BlockRef, score: float, links: _Links) -> Relative:
    blocks = [block.id for block in history.snapshot.selected_blocks(Selection(session=ref.session))]
    said = [term.word for term in question.terms if any(_touches(term.rows, block) for block in blocks)]
    strongest = sorted(links, key=lambda entity: (-rounded(links[entity].weight), entity.name))
    why = [entity.name for entity in strongest[:_SHOWN]]
    return Relative(
        **history.place(ref),
        score=round(score, 3),
        problem=history.request(ref, 200),
        why=why or [f"text:{word}" for word in said[:3]],
        related=_further_entities(history, ref, why),
        text_match=bool(said),
    )


def _further_entities(history: History, ref: BlockRef, shown: list[str]) -> list[str]:
    """The block's other entities: the rarest of each kind, then the next of each, and so on."""
    others = [entity for entity in entity_graph.within(history.snapshot, [ref.id]) if entity.name not in shown]
    by_kind: dict[str, list[str]] = defaultdict(list)
    for entity in sorted(others, key=lambda entity: (entity.blocks == 1, entity.blocks, entity.name)):
        by_kind[entity.kind].append(entity.name)
    rounds = zip_longest(*(by_kind[kind][:_SHOWN] for kind in sorted(by_kind)))
    return [name for names in rounds for name in names if name][: _SHOWN + 2]


def _touches(rows: list[int], block: int) -> bool:
    """Whether a posting list has a passage of the block."""
    start, end = block_span(rows, block)
    return end > start
