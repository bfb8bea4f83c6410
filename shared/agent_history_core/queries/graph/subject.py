"""A query's subject: the stretches of history that deal with it."""

from itertools import islice
from typing import NamedTuple

from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import confidence, entity_graph
from agent_history_core.queries.common.confidence import Match
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.query_text import stems_of
from agent_history_core.queries.common.question import Question
from agent_history_core.queries.common.ranking import Ranked, Ranking, Signals, rounded, titled_sessions
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.graph import wording
from agent_history_core.queries.graph.focus import ONLY_IN_THE_OUTCOME, SCATTERED, focus_of
from agent_history_core.queries.graph.project_files import changed_files, is_a_release, project_of
from agent_history_core.queries.graph.shares import ALL_WORDS, HALF_THE_WORDS, MOST_WORDS, Shares, Spot
from agent_history_core.queries.graph.threads import blocks_around, thread_from, work_before

_TURNS = 24  # the best-ranked, among which the subject's are looked for
_BLOCKS = 6  # of each of them
_DECIDING_TURNS = 5  # one of these must match well
_CORE_TURNS = 8
_CORE_WEIGHT = 0.5  # the least, beside the best turn's
_LEAST_FOCUS = 0.45
_NEARLY = 0.85  # of the best turn's share of the query, or of its focus
_TITLED = 2  # the most sessions that come in by their title alone


class Stretch(NamedTuple):
    """A turn that matches the query. If it is about the subject, with the later turns that went on with that."""

    ref: BlockRef  # where it matches best
    blocks: list[BlockRef]
    weight: float  # 1 for the best turn
    match: Match
    focus: float = 0  # how far it is about the subject as a whole, up to 1. Only the core has it
    is_about_it: bool = False

    def among(self, spots: set[Spot]) -> set[Spot]:
        return {spot for spot in spots if spot.ref in self.blocks}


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
        self.stretches = [self._stretch(hit.ref, hit.score / hits[0].score) for hit in hits]
        self.shares = Shares(question, (ref for stretch in self.stretches for ref in stretch.blocks))
        matches = [stretch.match for stretch in self.stretches[:_DECIDING_TURNS]]
        self.match = max(matches, key=lambda match: match.share, default=confidence.no_match(question))
        self.core = self._followed(self._at_home(self._with_focus(self._matching_well())))

    @property
    def enough_by_itself(self) -> float:
        """The share that ties a message from a turn about other things. It is higher if some turn is about this."""
        return ALL_WORDS if any(stretch.is_about_it for stretch in self.core) else MOST_WORDS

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

    def _stretch(self, ref: BlockRef, weight: float) -> Stretch:
        blocks = [block for block in blocks_around(self._history, ref, _BLOCKS) if block.id in self._visible]
        return Stretch(ref, blocks, weight, confidence.match(self._history, self.question, ref))

    def _matching_well(self) -> list[Stretch]:
        least = _NEARLY * self.match.share
        strong = [found for found in self.stretches if found.match.is_strong and found.match.share >= least]
        core = [*strong[:1], *(stretch for stretch in strong[1:] if stretch.weight >= _CORE_WEIGHT)]
        return core[:_CORE_TURNS] if self.match.is_strong else []

    def _with_focus(self, core: list[Stretch]) -> list[Stretch]:
        """Those with nearly the best focus are about it. Less will do for the best hit, and in their sessions."""
        focuses = [self._focus(stretch) for stretch in core]
        if core and max(focuses) < _LEAST_FOCUS and self.shares.of_talk(core[0].blocks) >= ALL_WORDS:
            focuses[0] = _LEAST_FOCUS  # none opens with the subject, but the best one speaks of it
        enough = max(_LEAST_FOCUS, _NEARLY * max(focuses, default=0))
        core = [stretch._replace(focus=focus) for stretch, focus in zip(core, focuses, strict=True)]
        sessions = {stretch.ref.session for stretch in core if stretch.focus >= enough}
        sessions |= {best.ref.session for best in core[:1] if best.focus > SCATTERED}
        return [
            stretch._replace(is_about_it=stretch.ref.session in sessions and stretch.focus >= _LEAST_FOCUS)
            for stretch in core
        ]

    def _focus(self, stretch: Stretch) -> float:
        """A session's title speaks for its first turn."""
        ref = stretch.ref
        is_named_so = self.is_in_title(ref) and not self.shares.is_scattered(self._history.session(ref.session).title)
        if is_named_so and ref.session_turn == 1 and not ref.agent:
            return 1
        return focus_of(self._history, self.shares, ref, stretch.blocks)

    def _at_home(self, core: list[Stretch]) -> list[Stretch]:
        """If some turns are about the subject, its words in another project are chance.

        A command or an error is at home anywhere. The best-ranked turn gives way only to one that is beyond doubt.
        """
        homes = {project_of(self._history, stretch.ref) for stretch in core if stretch.is_about_it}
        if not homes or any(self._is_the_whole_query(entity) for entity in self.named):
            return core
        if all(stretch.focus < ALL_WORDS for stretch in core):
            return [core[0], *(stretch for stretch in core[1:] if project_of(self._history, stretch.ref) in homes)]
        sessions = {stretch.ref.session for stretch in core if stretch.is_about_it}
        near = [stretch for stretch in core if stretch.focus >= HALF_THE_WORDS or stretch.ref.session in sessions]
        return [stretch for stretch in near if project_of(self._history, stretch.ref) in homes]

    def _is_the_whole_query(self, entity: entity_graph.Entity) -> bool:
        return entity.kind in ("command", "error") and self.shares.of_text(entity.name) >= ALL_WORDS

    def _followed(self, core: list[Stretch]) -> list[Stretch]:
        """Each turn that is about the subject takes in those that went on with it, and the best of their weights."""
        threads: list[Stretch] = []
        taken: set[BlockRef] = set()
        for stretch in sorted(core, key=lambda stretch: (not stretch.is_about_it, stretch.ref.order, stretch.ref.sid)):
            if stretch.ref in taken:
                continue
            thread = self._as_a_thread(stretch) if stretch.is_about_it else stretch
            threads.append(thread._replace(weight=max(other.weight for other in core if other.ref in thread.blocks)))
            taken.update(thread.blocks)
        threads = self._without_releases(threads)
        return sorted(threads, key=lambda stretch: (-rounded(stretch.weight), not stretch.is_about_it))

    def _without_releases(self, threads: list[Stretch]) -> list[Stretch]:
        """Where code was changed for the subject, later turns that only wrote it into a changelog are not its work."""
        changed = [(thread, changed_files(self._history, thread.blocks)) for thread in threads]
        if all(file.is_incidental for _, files in changed for file in files):
            return threads
        return [thread for thread, files in changed if thread.focus > ONLY_IN_THE_OUTCOME or not is_a_release(files)]

    def _as_a_thread(self, stretch: Stretch) -> Stretch:
        start = work_before(self._history, stretch.ref, self._visible)
        blocks = {*stretch.blocks, *thread_from(self._history, self.shares, start, self._visible)}
        return stretch._replace(ref=start, blocks=sorted(blocks, key=lambda block: block.order))
