"""Narrowing a search to the passages that hold its quoted phrases."""

from collections.abc import Callable

from agent_history_core.index.passages import BLOCK_SHIFT
from agent_history_core.queries.common import excerpts
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import Question


class Phrases:
    """Which of a question's phrases occur, the passages that may hold one, and the test of whether one does."""

    def __init__(self, history: History, question: Question) -> None:
        self._history = history
        self.missing: list[str] = []
        self._occurring: dict[str, list[int]] = {}
        for phrase in question.phrases:
            rows = question.phrase_rows(phrase)
            if any(self._holds(row, [phrase]) for row in rows):
                self._occurring[phrase] = rows
            else:
                self.missing.append(phrase)
        self.candidates: set[int] | None = set() if question.only_phrases else None  # None: any passage
        if self._occurring:
            self.candidates = self._candidates()

    @property
    def test(self) -> Callable[[int], bool] | None:
        return (lambda row: self._holds(row, list(self._occurring))) if self._occurring else None

    def _holds(self, row: int, phrases: list[str]) -> bool:
        passage = excerpts.passage(self._history, row)
        return any(excerpts.holds_phrase(f"{passage.message.path} {passage.text}", phrase) for phrase in phrases)

    def _candidates(self) -> set[int]:
        """Of several phrases, the sessions that may have them all are preferred."""
        every = {row for rows in self._occurring.values() for row in rows}
        if len(self._occurring) == 1:
            return every
        refs = self._history.refs({row >> BLOCK_SHIFT for row in every})
        sessions = {row: refs[row >> BLOCK_SHIFT].session for row in every}
        with_all = set.intersection(*({sessions[row] for row in rows} for rows in self._occurring.values()))
        return {row for row in every if sessions[row] in with_all} or every
