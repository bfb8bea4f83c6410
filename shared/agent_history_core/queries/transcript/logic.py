"""get_session: a session's turns, a page at a time."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError, UsageError
from agent_history_core.queries.common.history import BlockRef, History
from agent_history_core.queries.common.times import iso
from agent_history_core.queries.transcript.types import Command, Detail, GetSession, SessionResult, Turn
from agent_history_core.sources.events import Kind, Message
from agent_history_core.system import limits

_CURSOR = re.compile(r"(?:([\w-]{1,99})/)?([td])(\d{1,9})(?:\.([01])\.(\d{1,9})\.(\d{1,2})\.([01])\.(\d{1,9}))?")
_WORDS = (Kind.PROMPT, Kind.ANSWER)
_LEAD_IN = 200  # characters shown before a hit
_ITEM_CHARS = 30  # what an item's label costs
_TURN_CHARS = 80


class Cursor(NamedTuple):
    """A place in a session that an append does not move. In each turn, the words come before the work."""

    turn: int
    item: tuple[int, int, int, int] = (0, 0, 0, 0)  # is work, block, message, is output
    offset: int = 0
    detailed: bool = True
    agent: str = ""

    @classmethod
    def at(cls, ref: BlockRef, position: int, message: Message, is_output: bool, offset: int) -> "Cursor":
        item = (int(message.kind not in _WORDS), ref.seq, position, int(is_output))
        return cls(ref.turn + ref.turn_base, item, max(0, offset - _LEAD_IN), agent=ref.agent)

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        if not (found := _CURSOR.fullmatch(text.strip())):
            raise UsageError(f"cursor: {text[:60]!r} is not one that a search or a page gave")
        turn, work, block, message, output, offset = (int(number or 0) for number in found.groups()[2:])
        return cls(turn, (work, block, message, output), offset, found[2] == "d", found[1] or "")

    def __str__(self) -> str:
        place = "".join(f".{number}" for number in (*self.item, self.offset)) if any(self.item) or self.offset else ""
        return f"{self.agent}{'/' * bool(self.agent)}{'d' if self.detailed else 't'}{self.turn}{place}"


class _Item(NamedTuple):
    key: tuple[int, int, int, int]
    message: Message
    text: str


def get_session(history: History, request: GetSession, caller: Caller) -> SessionResult:
    session, agent = history.find(request.session_id)
    start = (
        Cursor.parse(request.cursor)
        if request.cursor
        else Cursor(1 if request.turn is None else request.turn, detailed=request.turn is not None)
    )
    rows = history.db.execute(
        "SELECT DISTINCT agent FROM files WHERE session = ? AND agent != '' AND messages ORDER BY born, 1",
        (session.id,),
    )
    agents = [row[0] for row in rows]
    if wanted := request.agent_id.removeprefix("agent-") or start.agent or agent:
        if not (agent := next((name for name in sorted(agents) if name.startswith(wanted)), "")):
            raise HistoryError(f"session {session.sid} has no subagent run {wanted[:80]!r}")
    elif not session.turns and agents:  # its own transcript is gone
        agent = agents[0]
    blocks = sorted(
        history.select("f.session = ? AND f.agent = ?", session.id, agent), key=lambda r: (r.turn + r.turn_base, r.seq)
    )
    turns = {number: list(refs) for number, refs in groupby(blocks, key=lambda ref: ref.turn + ref.turn_base)}
    if start.turn not in turns and agent and not request.cursor:  # the turn that a hit names is the parent's
        start, single = start._replace(turn=min(turns)), False
    elif start.turn not in turns and (request.turn is not None or request.cursor):
        raise HistoryError(f"session {session.sid} has no turn {start.turn}; it has {len(turns)}")
    else:
        single = start.detailed and not agent
    page = _Page(history, min(request.max_chars, limits.REPLY_BYTES // 8), start._replace(agent=agent))
    for number in [start.turn] if single else [number for number in turns if number >= start.turn]:
        if not page.add(number, turns[number]):
            break
    return SessionResult(
        **session.listed(),
        turns=page.turns,
        next=page.next and str(page.next),
        resume=session.resume(),
        agent_id=agent or None,
        agents=agents[:100],
    )


class _Page:
    def __init__(self, history: History, room: int, start: Cursor) -> None:
        self.turns: list[Turn] = []
        self.next: Cursor | None = None
        self._history, self._room, self._start = history, room, start

    def add(self, number: int, blocks: list[BlockRef]) -> bool:
        """Add what fits of a turn. False once the page is full."""
        start = (
            self._start
            if number == self._start.turn
            else self._start._replace(turn=number, item=(0, 0, 0, 0), offset=0)
        )
        if self.turns and self._room < 3 * _TURN_CHARS:
            self.next = start
            return False
        turn = Turn(number, iso(blocks[0].started), continued=any(start.item) or start.offset > 0)
        self.turns.append(turn)
        self._room -= _TURN_CHARS
        fresh = len(self.turns) == 1  # a page always takes something, so paging always ends
        for item in self._items(blocks, start):
            offset = start.offset if item.key == start.item else 0
            room = max(self._room - _ITEM_CHARS - len(item.message.path), 20 * fresh)
            whole = len(item.text) - offset <= room
            if whole or fresh or room >= 10 * _ITEM_CHARS:
                _put(turn, item, item.text[offset : offset + room], start.detailed)
                self._room -= min(len(item.text) - offset, room) + _ITEM_CHARS + len(item.message.path)
                offset += room
            if not whole:
                turn.cut, self.next = True, start._replace(item=item.key, offset=offset)
                return False
            fresh = False
        return True

    def _items(self, blocks: list[BlockRef], start: Cursor) -> Iterator[_Item]:
        for work in range(start.item[0], 2):
            for ref in blocks:
                if (work, ref.seq) < start.item[:2]:
                    continue
                for position, message in enumerate(self._history.messages(ref.id)):
                    if (message.kind not in _WORDS) == work:
                        for is_output, text in _texts(message, start.detailed):
                            if (key := (work, ref.seq, position, is_output)) >= start.item:
                                yield _Item(key, message, text)


def _texts(message: Message, detailed: bool) -> list[tuple[int, str]]:
    if message.kind in (Kind.BLANK, Kind.LOOKUP):
        return []
    if detailed:
        return [(0, message.text), *([(1, message.output)] if message.output else [])]
    if message.kind is Kind.EDIT:
        return [] if message.failed else [(0, "")]
    return [(0, message.text)] if message.kind in (*_WORDS, Kind.COMMAND, Kind.REMARK) else []


def _put(turn: Turn, item: _Item, text: str, detailed: bool) -> None:
    message, is_output = item.message, item.key[3]
    if message.kind is Kind.PROMPT:
        turn.prompt += text
    elif message.kind is Kind.ANSWER:
        turn.answer += "\n\n" * bool(turn.answer) + text
    elif message.kind is Kind.COMMAND:
        if not (is_output and turn.commands):
            turn.commands.append(Command(message.text[:80] if is_output else text, message.exit_code))
        if is_output:
            turn.commands[-1].output = text
    elif message.kind is Kind.EDIT and not is_output:
        if not message.failed and message.path not in turn.edited:
            turn.edited.append(message.path)
        if detailed:
            turn.details.append(Detail("failed diff" if message.failed else "diff", message.path, text))
    elif text:
        turn.details.append(Detail("output" if is_output else message.kind.name.lower(), message.name, text))
