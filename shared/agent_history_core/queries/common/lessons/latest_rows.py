"""A table's latest rows in all projects. They are kept, and only the sessions that have changed are read again."""

from bisect import insort
from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, TypeVar

from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.memory import Memory

_MOST_CHANGED = 100  # sessions. With more, one query for all is faster
_SESSION_BYTES = 120


class _Dated(Protocol):
    @property
    def session(self) -> int: ...
    @property
    def time(self) -> int: ...


Row = TypeVar("Row", bound=_Dated)


class _Kept(NamedTuple, Generic[Row]):
    rows: list[Row]
    states: dict[int, int]  # of all sessions, when the rows were right
    size: int  # of the rows


class LatestRows(Generic[Row]):
    """`read` gives so many of a selection's rows: the latest first, then by their sessions' ids and agents."""

    def __init__(
        self,
        read: Callable[[History, Selection, int], list[Row]],
        most_rows: int,
        most_bytes: int,
        size_of: Callable[[Row], int],
    ) -> None:
        self._read, self._most_rows, self._size_of = read, most_rows, size_of
        self._memory = Memory[_Kept[Row]](most_bytes, lambda kept: kept.size + _SESSION_BYTES * len(kept.states))

    def of(self, survey: Survey, selection: Selection) -> list[Row]:
        """The list is shared, and must not be changed."""
        if not selection.is_everything:
            return self._read(survey.history, selection, self._most_rows)
        kept = self._memory.get(survey.era, None)
        rows = self._brought_up_to_date(survey, kept) if kept else None
        if rows is None:
            rows = self._read(survey.history, selection, self._most_rows)
        size = kept.size if kept and rows == kept.rows else sum(map(self._size_of, rows))
        self._memory.put(survey.era, None, _Kept(rows, survey.states, size))
        return rows

    def _brought_up_to_date(self, survey: Survey, kept: _Kept[Row]) -> list[Row] | None:
        """None if that takes rows which lay beyond the limit."""
        history, changed = survey.history, {session for session, _ in kept.states.items() ^ survey.states.items()}
        if len(changed) > _MOST_CHANGED:
            return None

        def order(row: Row) -> tuple[int, str, str]:
            session = history.session(row.session)
            return -row.time, session.sid, session.source

        rows = [row for row in kept.rows if row.session not in changed]
        last_unchanged = rows[-1] if rows else None
        for session in changed:
            for row in self._read(history, Selection(session=session), self._most_rows):
                insort(rows, row, key=order)
        was_cut_off = len(kept.rows) == self._most_rows
        if was_cut_off and not any(row is last_unchanged for row in rows[self._most_rows - 1 :]):
            return None
        return rows[: self._most_rows]
