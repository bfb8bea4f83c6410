"""Related sessions: those that dealt with the subject, and those that changed its files or met its errors."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from agent_history_core.index.passages import rows_within
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common import entity_graph
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.ranking import rounded
from agent_history_core.queries.common.requests_made import request_made
from agent_history_core.queries.graph import reasons
from agent_history_core.queries.graph.links import TELLING, Link
from agent_history_core.queries.graph.shares import ALL_WORDS, MOST_WORDS
from agent_history_core.queries.graph.solutions import solution
from agent_history_core.queries.graph.subject import Stretch, Subject
from agent_history_core.queries.graph.types import Relative

_LINK_SHARE = 0.6  # what links can add to a session's score, where the best turn scores 1
_WEAK_HITS = 2
_PROBLEM_CHARS = 200
_SHOWN = 6  # entities


class Candidate(NamedTuple):
    """A session, at its closest turn."""

    ref: BlockRef
    score: float
    links: list[Link]
    stretch: Stretch | None = None  # if the query's words lead to it


def candidates(
    stretches: list[Stretch], links: Iterable[tuple[BlockRef, Link]], follows_links: bool
) -> list[Candidate]:
    """The closest first. Without `follows_links`, the links only add to the stretches."""
    by_block: dict[BlockRef, set[Link]] = defaultdict(set)
    for ref, link in links:
        by_block[ref].add(link)
    by_turn: dict[tuple[int, int], list[BlockRef]] = defaultdict(list)
    for ref in sorted(by_block, key=lambda ref: ref.order):
        by_turn[ref.file, ref.turn].append(ref)

    def candidate(ref: BlockRef, blocks: list[BlockRef], stretch: Stretch | None = None) -> Candidate:
        shared = {link for block in blocks for link in by_block.get(block, ())}
        strongest = sorted(shared, key=lambda link: (-rounded(link.weight), link.entity))
        by_words = stretch.weight * (1 + stretch.focus) / 2 if stretch else 0
        score = by_words + _LINK_SHARE * min(1, _strength(strongest))
        return Candidate(ref, score / (1 + _LINK_SHARE), strongest, stretch)

    matching = [candidate(stretch.ref, stretch.blocks, stretch) for stretch in stretches]
    linked = [candidate(blocks[0], blocks) for blocks in by_turn.values() if follows_links]
    found: dict[int, Candidate] = {}
    for turn in [*sorted(matching, key=_order), *sorted(linked, key=_order)]:
        if turn.stretch or turn.links[0].weight >= TELLING:
            found.setdefault(turn.ref.session, turn)
    return sorted(found.values(), key=_order)


def stretches_to_show(subject: Subject) -> list[Stretch]:
    """One for each session that deals with the subject. If none matches well, the few nearest turns."""
    if not subject.core:
        return subject.stretches[:_WEAK_HITS]
    by_session: dict[int, list[Stretch]] = defaultdict(list)
    for stretch in subject.core:
        touches_on_it = stretch.focus >= MOST_WORDS and stretch.match.share >= ALL_WORDS
        if stretch is subject.core[0] or stretch.is_about_it or touches_on_it:
            by_session[stretch.ref.session].append(stretch)
    return [_joined(stretches) for stretches in by_session.values()]


def _joined(stretches: list[Stretch]) -> Stretch:
    """A session's stretches as one, which stands where the subject was taken up."""
    about_it = sorted((found for found in stretches if found.is_about_it), key=lambda found: found.ref.order)
    if not about_it:
        return stretches[0]
    blocks = sorted({ref for found in about_it for ref in found.blocks}, key=lambda ref: ref.order)
    return about_it[0]._replace(blocks=blocks, weight=stretches[0].weight)


def described(history: History, subject: Subject, found: Candidate) -> Relative:
    ref = found.ref
    blocks = history.snapshot.selected_block_ids(Selection(session=ref.session))
    said = [term.word for term in subject.question.terms if rows_within(term.rows, blocks)]
    present = entity_graph.within(history.snapshot, [ref.id])
    named = [entity.name for entity in present if entity in subject.named]
    why = list(dict.fromkeys([*named, *(link.entity for link in found.links)]))[:_SHOWN]
    settled, follow_up = solution(history, subject.shares, found.stretch.blocks if found.stretch else [ref])
    return Relative(
        **history.place(ref),
        score=round(found.score, 3),
        problem=request_made(history, ref, _PROBLEM_CHARS).text,
        why=why or [f"text:{word}" for word in said[:3]],
        related=_of_each_kind([entity for entity in present if entity.name not in why]),
        text_match=bool(said),
        solution=settled.text,
        solution_turn=settled.turn,
        follow_up=follow_up.text,
        follow_up_turn=follow_up.turn,
        reason=reasons.reason(history, subject, ref, found.stretch, found.links),
    )


def _strength(strongest_first: list[Link]) -> float:
    """Each further link adds less, so that a sweeping change is not related to everything."""
    return sum(link.weight / number for number, link in enumerate(strongest_first, 1))


def _order(found: Candidate) -> tuple[float, float, int, str, int]:
    return -rounded(found.score), -rounded(_strength(found.links)), -found.ref.started, found.ref.sid, found.ref.seq


def _of_each_kind(found: list[entity_graph.Entity]) -> list[str]:
    """The rarest of each kind, then the next of each, and so on."""
    by_kind: dict[str, list[str]] = defaultdict(list)
    for entity in sorted(found, key=lambda entity: (entity.blocks == 1, entity.blocks, entity.name)):
        by_kind[entity.kind].append(entity.name)
    rounds = zip_longest(*(by_kind[kind][:_SHOWN] for kind in sorted(by_kind)))
    return [name for names in rounds for name in names if name][: _SHOWN + 2]
