"""A query's subject: the turns that deal with it, and how closely each of their messages does."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from agent_history_core.extract import paths
from agent_history_core.index.passages import BLOCK_SHIFT, Field, field_of, position_of, rows_within
from agent_history_core.index.projections import commits, edits
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import confidence, entity_graph
from agent_history_core.queries.common.confidence import Match
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.last_words import closing_answer
from agent_history_core.queries.common.question import Question, stems_of
from agent_history_core.queries.common.ranking import Ranked, Ranking, Signals, rounded, titled_sessions
from agent_history_core.queries.common.requests_made import is_go_ahead, request_made
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.graph import wording
from agent_history_core.sources.events import Kind

BELONGS = 0.6  # the least share of the query that ties a message or a turn to the subject
_TURNS = 24  # the best-ranked, among which the subject's are looked for
_DECIDING_TURNS = 5  # one of these must match well
_CORE_TURNS = 8
_CORE_WEIGHT = 0.5  # the least, beside the best turn's
_BLOCKS_OF_A_TURN = 6  # of a longer turn, those nearest to the match
_FOLLOWING_TURNS = 2
_OPENING_CHARS = 400  # of a prompt or an answer, which say what its turn is about
_ONLY_ANSWERED = 0.8  # what the subject counts for in the answer, beside the prompt
_NEARLY = 0.85  # of the best turn's share of the query, or of its focus
_TITLED = 2  # the most sessions that come in by their title alone
ALL_WORDS = 0.9  # as a share of the query


class Spot(NamedTuple):
    """Where a message stands."""

    ref: BlockRef
    position: int


class Stretch(NamedTuple):
    """A turn that matches the query, with the next turns if they only carried it out or committed it."""

    ref: BlockRef  # where it matches best
    blocks: list[BlockRef]
    weight: float  # 1 for the best turn
    match: Match
    focus: float = 0  # how far it is about the subject as a whole, up to 1. Only the core has it
    is_about_it: bool = False


def project_of(history: History, ref: BlockRef) -> str:
    return paths.in_main_checkout(history.session(ref.session).project)


class Subject:
    """Owns the stretches of history that match a query, the best first. Its `core` is those that match it well."""

    def __init__(self, history: History, question: Question, visible: Visible) -> None:
        self._history, self._visible = history, visible
        self.question = question
        self.named = entity_graph.named(history.snapshot, question.text)
        self.stems = set(stems_of(question.text))
        self.is_a_task = wording.is_a_task(question.text)
        ranking = Ranking(history, question, visible, entity_graph.relevance(history.snapshot, self.named), Signals())
        hits = self._with_titled(list(islice(ranking.sessions(by_turn=True), _TURNS)))
        blocks = {hit.ref: self._blocks_around(hit.ref) for hit in hits}
        self._weights = self._message_weights({ref.id for refs in blocks.values() for ref in refs})
        self._most = max(self._weights.values(), default=1)
        self.stretches = [
            Stretch(
                hit.ref,
                blocks[hit.ref],
                weight=hit.score / hits[0].score,
                match=confidence.match(history, question, hit.ref),
            )
            for hit in hits
        ]
        matches = [stretch.match for stretch in self.stretches[:_DECIDING_TURNS]]
        self.match = max(matches, key=lambda match: match.share, default=confidence.no_match(question))
        self.core = self._core() if self.match.is_strong else []

    @property
    def enough_by_itself(self) -> float:
        """The share that ties a message from a turn about other things. It is higher if some turn is about this."""
        return ALL_WORDS if any(stretch.is_about_it for stretch in self.core) else BELONGS

    def share_at(self, spot: Spot) -> float:
        """How much of the query a message holds, where the one that holds the most has 1."""
        return self._weights.get((spot.ref.id, spot.position), 0) / self._most

    def share_in(self, text: str) -> float:
        """The same for a short text."""
        stems = set(stems_of(text))
        return min(1, sum(term.weight for term in self.question.terms if term.stem in stems) / self._most)

    def is_in_title(self, ref: BlockRef) -> bool:
        """Whether the session's title has every word of the query."""
        return bool(self.stems) and self.stems <= set(stems_of(self._history.session(ref.session).title))

    def _with_titled(self, hits: list[Ranked]) -> list[Ranked]:
        """The first turn of a session whose given title holds the whole query scores as the best, whatever its text."""
        shares = {} if self.is_a_task else titled_sessions(self._history, dict.fromkeys(self.stems, 1.0))
        sessions = [self._history.session(key) for key, share in shares.items() if rounded(share) == 1]
        latest = sorted(sessions, key=lambda session: (-session.updated, session.sid))[:_TITLED]
        firsts = [self._history.snapshot.own_block_at(session.id, 0) for session in latest]
        titled = [Ranked(hits[0].score if hits else 1, ref, []) for ref in firsts if ref and ref.id in self._visible]
        turns: dict[tuple[int, ...], Ranked] = {}
        for hit in [*hits[:1], *titled, *hits[1:]]:
            turns.setdefault(hit.key(by_turn=True), hit)
        return list(turns.values())

    def _core(self) -> list[Stretch]:
        least = _NEARLY * self.match.share
        best, *others = [found for found in self.stretches if found.match.is_strong and found.match.share >= least]
        core = [best, *(stretch for stretch in others if stretch.weight >= _CORE_WEIGHT)][:_CORE_TURNS]
        return self._at_home(self._with_focus(core))

    def _with_focus(self, core: list[Stretch]) -> list[Stretch]:
        focuses = [self._focus(stretch.ref) for stretch in core]
        enough = max(BELONGS, _NEARLY * max(focuses))
        pairs = zip(core, focuses, strict=True)
        return [stretch._replace(focus=focus, is_about_it=focus >= enough) for stretch, focus in pairs]

    def _at_home(self, core: list[Stretch]) -> list[Stretch]:
        """If some turns are about the subject, its words in another project are chance, except in the best turn."""
        homes = {project_of(self._history, stretch.ref) for stretch in core if stretch.is_about_it}
        best, *others = core
        return [best, *(other for other in others if not homes or project_of(self._history, other.ref) in homes)]

    def _focus(self, ref: BlockRef) -> float:
        """A long prompt or answer touches on much, so only its opening counts."""
        if ref.session_turn == 1 and not ref.agent and self.is_in_title(ref):
            return 1
        asked = request_made(self._history, ref, _OPENING_CHARS).text
        answered = closing_answer(self._history, self._history.turn(ref.file, ref.turn))[:_OPENING_CHARS]
        return max(self.share_in(asked), _ONLY_ANSWERED * self.share_in(answered))

    def _blocks_around(self, ref: BlockRef) -> list[BlockRef]:
        turn = self._history.turn(ref.file, ref.turn)
        nearest = sorted(turn, key=lambda block: (abs(block.seq - ref.seq), block.seq))[:_BLOCKS_OF_A_TURN]
        blocks = {*turn[:1], *nearest, *turn[-1:], *self._carried_out(ref)}
        return sorted((block for block in blocks if block.id in self._visible), key=lambda block: block.seq)

    def _carried_out(self, ref: BlockRef) -> Iterator[BlockRef]:
        """The blocks of the next turns, as long as each is a go-ahead, or commits and changes nothing."""
        snapshot = self._history.snapshot
        for number in range(ref.turn + 1, ref.turn + 1 + _FOLLOWING_TURNS):
            turn = self._history.turn(ref.file, number)[:_BLOCKS_OF_A_TURN]
            first = next(self._history.shown(turn[:1]), None)
            ids = [block.id for block in turn]
            goes_ahead = first and first.kind is Kind.PROMPT and is_go_ahead(first.text)
            if not goes_ahead and (edits.in_blocks(snapshot, ids) or not commits.in_blocks(snapshot, ids)):
                return
            yield from turn

    def _message_weights(self, blocks: set[int]) -> dict[tuple[int, int], float]:
        """By block and position. A file that was only looked at holds many words by chance, and counts for nothing."""
        weights: dict[tuple[int, int], float] = defaultdict(float)
        for term in self.question.terms:
            rows = (row for row in rows_within(term.rows, blocks) if field_of(row) != Field.READING)
            for message in {(row >> BLOCK_SHIFT, position_of(row)) for row in rows}:
                weights[message] += term.weight
        return weights
