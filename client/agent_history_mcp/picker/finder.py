"""The rows: the latest sessions, the hits for what has been typed, or the session that it names."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from agent_history_core.errors import HistoryError
from agent_history_core.queries.common.types import Session
from agent_history_core.queries.listing.types import ListResult
from agent_history_core.queries.search.types import SearchResult
from agent_history_core.queries.transcript.types import SessionResult
from agent_history_core.system import limits
from agent_history_mcp.cli.reader import Reader
from agent_history_mcp.picker.background import Lane

_SPARE_ROWS = 3  # loaded beyond those in sight
_AGAIN_SECONDS = 1.0  # while the index is partial or stale
_WARM_UP = "a mispelt query"
_LIKE_AN_ID = re.compile(
    r"""[0-9a-f]{6,} | (?=.*\d)(?=.*[a-f])[0-9a-f]{4,5}  # the start of a UUID, but not `face` or `2026`
    | (?=.*\d)[\w.-]{7,200}""",
    re.VERBOSE | re.ASCII,
)


class Wish(NamedTuple):
    """What the person wants to see."""

    query: str
    is_toggled: bool  # it is not the scope that the picker began in
    limit: int


class Found(NamedTuple):
    """What came of a wish."""

    wish: Wish
    is_here: bool = False  # in this project, and not in all
    result: ListResult | SearchResult | SessionResult | None = None
    error: str = ""

    @property
    def rows(self) -> Sequence[Session]:
        if isinstance(self.result, SessionResult):
            return [self.result]
        return self.result.results if self.result else []

    @property
    def has_more(self) -> bool:
        return isinstance(self.result, ListResult | SearchResult) and bool(self.result.next_offset)


class Finder:
    """Owns the wish, the rows that were last found, and which of them is selected."""

    def __init__(self, reader: Reader, query: str, on_rows: Callable[[], None]) -> None:
        self._reader, self._on_rows = reader, on_rows
        self._wish = Wish(query, is_toggled=False, limit=0)
        self._in_sight = 1
        self._begins_here: bool | None = None
        self._folder = _current_folder()
        self._lane = Lane()
        self.found: Found | None = None
        self.position = 0

    @property
    def is_settled(self) -> bool:
        """Whether the rows are those of the latest keystroke."""
        return self.found is not None and self.found.wish == self._wish

    @property
    def selected(self) -> Session | None:
        return self.found.rows[self.position] if self.found and self.found.rows else None

    def fit(self, rows_in_sight: int) -> None:
        """Have enough rows for a list of this height. The first call finds the first rows."""
        self._in_sight = rows_in_sight
        is_complete = self.is_settled and self.found and not self.found.has_more
        if self._wish.limit < rows_in_sight + _SPARE_ROWS and not is_complete:
            self._want(self._wish._replace(limit=rows_in_sight + _SPARE_ROWS))

    def search(self, query: str) -> None:
        self._want(self._wish._replace(query=query, limit=self._in_sight + _SPARE_ROWS))

    def toggle_scope(self) -> None:
        self._want(self._wish._replace(is_toggled=not self._wish.is_toggled, limit=self._in_sight + _SPARE_ROWS))

    def move(self, steps: int) -> None:
        assert self.found
        count = len(self.found.rows)
        self.position = max(0, min(self.position + steps, count - 1))
        if self.found.has_more and self.position + _SPARE_ROWS >= count:
            self._want(self._wish._replace(limit=min(2 * self._wish.limit, limits.RESULTS)))

    def _want(self, wish: Wish, delay: float = 0) -> None:
        self._wish = wish
        self._lane.start(lambda: self._find(wish), self._take, lambda error: self._fail(wish, error), delay)

    def _find(self, wish: Wish) -> Found:
        """Runs in the lane."""
        if self._begins_here is None:
            self._begins_here = bool(self._reader.ask(ListResult, project=self._folder, limit=1).total)
        is_here = self._is_here(wish)
        filters = {"project": self._folder if is_here else "", "limit": wish.limit}
        if not any(character.isalnum() for character in wish.query):
            return Found(wish, is_here, self._reader.ask(ListResult, **filters))
        notes = []
        if _LIKE_AN_ID.fullmatch(word := wish.query.strip()):
            try:
                return Found(wish, is_here, self._reader.ask(SessionResult, session_id=word, max_chars=100))
            except HistoryError as error:  # it may be a commit's hash, or any other word
                notes = [f"The ids of several sessions begin with {word}."] if "is ambiguous" in str(error) else []
        hits = self._reader.ask(SearchResult, query=wish.query, unfinished=True, **filters)
        hits.notes += notes
        return Found(wish, is_here, hits)

    def _is_here(self, wish: Wish) -> bool:
        return bool(self._begins_here) != wish.is_toggled

    def _fail(self, wish: Wish, error: str) -> None:
        self._take(Found(wish, self._is_here(wish), error=error))

    def _take(self, found: Found) -> None:
        is_first = self.found is None
        self.position, self.found = self._position_in(found), found
        if found.result and (found.result.index.partial or found.result.index.stale):
            self._want(found.wish, _AGAIN_SECONDS)
        elif is_first and isinstance(found.result, ListResult):
            self._lane.start(self._warm_up, lambda _: None, lambda _: None)
        self._on_rows()

    def _position_in(self, found: Found) -> int:
        """A session that the person has moved to stays selected when the same rows come again, or more of them."""
        if not self.found or not self.position or self.found.wish._replace(limit=found.wish.limit) != found.wish:
            return 0
        chosen = self.found.rows[self.position].session_id
        return next((number for number, row in enumerate(found.rows) if row.session_id == chosen), 0)

    def _warm_up(self) -> None:
        """The first search loads much code, which the first keystroke should not wait for."""
        self._reader.ask(SearchResult, query=_WARM_UP, limit=1)


def _current_folder() -> str:
    """In full, so that a note on it names it."""
    try:
        return os.getcwd()
    except OSError:  # it has been removed
        return "."
