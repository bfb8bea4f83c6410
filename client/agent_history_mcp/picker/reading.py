"""Reading a session. Only the turns around the place that is being read are loaded."""

from collections.abc import Callable
from contextlib import suppress

import msgspec

from agent_history_core.errors import HistoryError
from agent_history_core.operations import BY_COMMAND
from agent_history_core.queries.common.cursor import Cursor
from agent_history_core.queries.common.types import IndexState, Place, Session
from agent_history_core.queries.transcript.types import SessionResult, Turn
from agent_history_mcp.cli.reader import Reader
from agent_history_mcp.picker.background import Lane
from agent_history_mcp.picker.lines import Layout, Line, highlighted, pieces

_PAGE_CHARS = 30_000
_TURNS_BACK = 10  # loaded at a time


class Reading:
    """Owns a stretch of a session's turns, and the line of it that is at the top of the window."""

    def __init__(self, reader: Reader, lane: Lane, row: Session, matches: list[str], on_load: Callable[[], None]):
        self._reader, self._lane, self._matches, self._on_load = reader, lane, matches, on_load
        self.row = row
        self.error = ""
        self.is_loading = False
        self._page: SessionResult | None = None  # the last of the stretch
        self._turns: list[Turn] = []  # a long one comes in several parts
        self._drawn: list[list[Line]] = []  # each one's lines
        self._top = 0
        self._width, self._height = 80, 1
        self.go_to(row.turn if isinstance(row, Place) else 1)

    @property
    def place(self) -> str:
        if not self._page or not self._turns or self._page.agent_id:
            return ""
        return f"turn {self._turns[self._at_top()].turn:,} of {self._page.turn_count:,}"

    def lines(self, width: int, height: int) -> list[Line]:
        self._height = height
        if width != self._width:
            at_top, self._width = self._at_top(), width
            self._drawn = self._draw(self._turns)
            self._top = sum(map(len, self._drawn[:at_top]))
        if self._page and self._page.next and self._top + 2 * height > self._length and not self.error:
            self._load_later(self._page.next)
        in_sight = [line for lines in self._drawn for line in lines][self._top : self._top + height]
        return highlighted(in_sight, self._matches)

    def scroll(self, lines: int) -> None:
        if self._top + lines < 0 and self._has_earlier:
            self._load_earlier(then=lambda: self.scroll(lines))
        else:
            self._top = max(0, min(self._top + lines, max(self._top, self._length - self._height)))

    def step(self, turns: int) -> None:
        """To the next turn, or back to an earlier one."""
        if self._page and self._turns:
            wanted = self._turns[self._at_top()].turn + turns
            self.go_to(max(1, min(wanted, self._page.turn_count)), direction=turns)

    def go_to_last(self) -> None:
        if self._page:
            self.go_to(self._page.turn_count)

    def go_to(self, turn: int, direction: int = -1) -> None:
        def take(page: SessionResult) -> None:
            self._page, self._turns, self._top = page, list(page.turns), 0
            self._drawn = self._draw(page.turns)

        self._load(lambda: self._page_from(turn, direction), take)

    @property
    def _length(self) -> int:
        return sum(map(len, self._drawn))

    @property
    def _has_earlier(self) -> bool:
        return bool(self._page and not self._page.agent_id and self._turns and self._turns[0].turn > 1)

    def _at_top(self) -> int:
        """Which of the loaded turns is at the top of the window."""
        passed = 0
        for number, lines in enumerate(self._drawn):
            passed += len(lines)
            if passed > self._top:
                return number
        return 0

    def _load_later(self, cursor: str) -> None:
        def take(page: SessionResult) -> None:
            self._page = page
            self._turns += page.turns
            self._drawn += self._draw(page.turns)

        if not self.is_loading:
            self._load(lambda: self._ask(cursor), take)

    def _load_earlier(self, then: Callable[[], None]) -> None:
        def take(page: SessionResult) -> None:
            drawn = self._draw(page.turns)
            self._turns, self._drawn = [*page.turns, *self._turns], [*drawn, *self._drawn]
            self._top += sum(map(len, drawn))
            if page.turns:
                then()

        first = self._turns[0].turn
        self._load(lambda: self._turns_before(first), take)

    def _turns_before(self, end: int) -> SessionResult:
        page = self._page_from(end - _TURNS_BACK, -1)
        turns = list(page.turns)
        while page.next and turns[-1].turn < end:
            page = self._ask(page.next)
            turns += page.turns
        return msgspec.structs.replace(page, turns=[turn for turn in turns if turn.turn < end])

    def _page_from(self, turn: int, direction: int) -> SessionResult:
        """A turn is missing once it is forgotten. Then the next in that direction takes its place."""
        for nearby in range(turn, turn + direction * _TURNS_BACK, direction):
            with suppress(HistoryError):
                return self._ask(start_of(nearby))
        return self._ask(start_of(turn))

    def _ask(self, cursor: str) -> SessionResult:
        return self._reader.ask(SessionResult, session_id=self.row.session_id, cursor=cursor, max_chars=_PAGE_CHARS)

    def _load(self, work: Callable[[], SessionResult], take: Callable[[SessionResult], None]) -> None:
        def done(page: SessionResult) -> None:
            self.is_loading, self.error = False, ""
            take(page)
            self._on_load()

        def failed(error: str) -> None:
            self.is_loading, self.error = False, error
            self._on_load()

        self.is_loading = True
        self._lane.start(work, done, failed)

    def _draw(self, turns: list[Turn]) -> list[list[Line]]:
        """Each turn as `show` lays it out: all that follows the heading of a page that holds nothing else."""
        drawn = []
        for turn in turns:
            assert self._page
            alone = msgspec.structs.replace(self._page, turns=[turn], next=None, notes=[], index=IndexState())
            _heading, _, text = BY_COMMAND["show"].render(alone, Layout(self._width)).partition("\n\n")
            drawn.append([pieces(line) for line in [*text.split("\n"), ""]])
        return drawn


def start_of(turn: int) -> str:
    """The cursor for reading on from a turn. The beginning needs none."""
    return str(Cursor(turn, detailed=False)) if turn > 1 else ""
