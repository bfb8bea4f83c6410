"""One wording of a query, and the sessions that it finds."""

from collections.abc import Iterator
from copy import copy

from agent_history_core.extract.text import one_line
from agent_history_core.index.passages import BLOCK_SHIFT, Field, position_of, row_of_text
from agent_history_core.index.projections import commits
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common import confidence, entity_graph
from agent_history_core.queries.common.confidence import Match
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.query_text import stems_of
from agent_history_core.queries.common.question import Question
from agent_history_core.queries.common.ranking import Ranked, Ranking, Signals, titled_sessions
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.search.phrases import Phrases
from agent_history_core.queries.search.types import Search

_FIELDS_OF = {"user": {Field.PROMPT}, "agent": {Field.ANSWER, Field.NOTE}}
_TITLE_SHARE = 0.99  # of the query that a title must hold to be a hit by itself
_TITLE_WORDS = 20  # a longer query is no title
_COMMIT_WORDS = 12  # a longer query only mentions a hash, as pasted output does


class Wording:
    """Owns the question that a text asks, its notes, and its ranking."""

    def __init__(self, history: History, request: Search, text: str, visible: Visible, signals: Signals) -> None:
        self._history, self._request, self._visible, self._signals = history, request, visible, signals
        fields = _FIELDS_OF[request.said_by] if request.said_by else None
        self.question = Question(history.snapshot, text, visible.asking, bool(signals.spelling), fields)
        self._phrases = Phrases(history, self.question)
        self.notes = [f'The exact phrase "{one_line(phrase, 80)}" does not occur.' for phrase in self._phrases.missing]
        self._commits = [] if request.said_by else self._commits_named()

    def match(self, ref: BlockRef) -> Match:
        """A commit that it names is a sure match, and nothing is one where a quoted phrase does not occur."""
        if any(made.ref == ref for made in self._commits):
            return Match(1.0)
        match = confidence.match(self._history, self.question, ref)
        return match._replace(share=0.0) if self._phrases.missing else match

    def within(self, visible: Visible) -> "Wording":
        """The same question, put to less of the history."""
        narrowed = copy(self)
        narrowed._visible, narrowed._commits = visible, [made for made in self._commits if made.ref.id in visible]
        return narrowed

    def ranked(self) -> Iterator[Ranked]:
        """Each session once, the best first; inside one session, each turn."""
        snapshot, phrases, by_turn = self._history.snapshot, self._phrases, bool(self._request.session)
        named = entity_graph.named(snapshot, self.question.text) if self._signals.graph else []
        linked = entity_graph.relevance(snapshot, named)
        ranking = Ranking(self._history, self.question, self._visible, linked, self._signals)
        found = ranking.sessions(phrases.candidates, phrases.test, by_turn)
        if phrases.candidates is None and not by_turn and not self._request.said_by:
            found = self._with_titles(found)
        given = set()
        for run in (self._commits, found):
            for ranked in run:
                if (key := ranked.key(by_turn)) not in given:
                    given.add(key)
                    yield ranked

    def _commits_named(self) -> list[Ranked]:
        """Where the commits that the query names were made. That goes before each place that only shows their hash."""
        question = self.question
        hashes = question.hashes if len(question.words) <= _COMMIT_WORDS else []
        made = [row for digits in hashes for row in commits.with_hash(self._history.snapshot, digits, Selection())]
        return [
            Ranked(1.0, row.ref, self._rows_at(row.ref, row.position)) for row in made if row.ref.id in self._visible
        ]

    def _rows_at(self, ref: BlockRef, position: int) -> list[int]:
        """The passages of a message that match; failing that, the message's text."""
        rows = [row for term in self.question.terms for row in term.rows if row >> BLOCK_SHIFT == ref.id]
        return [row for row in rows if position_of(row) == position] or [row_of_text(ref.id, position)]

    def _with_titles(self, found: Iterator[Ranked]) -> Iterator[Ranked]:
        """Add the sessions that match by a given title alone. They lead if the text lacks some of the query."""
        question = self.question
        stems = dict.fromkeys(stems_of(question.text)[:_TITLE_WORDS], 1.0)
        titled = self._first_blocks_of_titled(stems) if len(stems) < _TITLE_WORDS else []
        if len(question.terms) - len(question.corrections) < len(stems):
            yield from (Ranked(1.0, ref, []) for ref in titled)
        yield from found
        yield from (Ranked(0.0, ref, []) for ref in titled)

    def _first_blocks_of_titled(self, stems: dict[str, float]) -> list[BlockRef]:
        """The latest session first."""
        firsts = []
        for session, share in titled_sessions(self._history, stems).items():
            if share >= _TITLE_SHARE:
                refs = self._history.snapshot.selected_blocks(Selection(session=session))
                if refs := [ref for ref in refs if ref.id in self._visible]:
                    firsts.append(min(refs, key=lambda ref: ref.order))
        return sorted(firsts, key=lambda ref: (-ref.started, ref.sid))
