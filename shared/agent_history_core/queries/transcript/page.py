"""Filling a page with a session's turns."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import UNSET

from agent_history_core.index.projections import switches
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.cursor import FIRST_ITEM, WORDS, Cursor, Item
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.times import iso
from agent_history_core.queries.transcript.types import Command, Detail, Turn
from agent_history_core.sources.events import (
    IMPLIED_COMMAND,
    NOTICE,
    REFUSED_COMMAND,
    Kind,
    Message,
    is_written_command,
)

_ITEM_CHARS = 30  # what an item's label costs
_TURN_CHARS = 80  # and a turn's
_WORTH_BEGINNING = 10 * _ITEM_CHARS  # with less room, an item that does not fit is left to the next page
_LEAST_PROGRESS = 20


class _Piece(NamedTuple):
    item: Item
    message: Message
    text: str


class Page:
    """Owns the turns that fit in so many characters, and the cursor at which the next page begins."""

    def __init__(self, history: History, room: int, start: Cursor) -> None:
        self.turns: list[Turn] = []
        self.next: Cursor | None = None
        self._history, self._room, self._start = history, room, start

    def add(self, number: int, blocks: list[BlockRef]) -> bool:
        """Add what fits of a turn. False once the page is full."""
        start = self._start
        if number != start.turn:
            start = start._replace(turn=number, item=FIRST_ITEM, offset=0)
        if self.turns and self._room < 3 * _TURN_CHARS:
            self.next = start
            return False
        turn = empty_turn(self._history, number, blocks)
        turn.continued = start.is_inside_its_turn
        opens_the_page = not self.turns
        self.turns.append(turn)
        self._room -= _TURN_CHARS
        for piece in self._pieces(blocks, start):
            offset = start.offset if piece.item == start.item else 0
            stopped_at = self._add_piece(turn, piece, offset, opens_the_page)
            if stopped_at is not None:
                turn.cut, self.next = True, start._replace(item=piece.item, offset=stopped_at)
                return False
            opens_the_page = False
        return True

    def _add_piece(self, turn: Turn, piece: _Piece, offset: int, opens_the_page: bool) -> int | None:
        """Returns where in its text the page ends, if it does. A page always takes something, so paging always ends."""
        label = _ITEM_CHARS + len(piece.message.path)
        room = max(self._room - label, _LEAST_PROGRESS if opens_the_page else 0)
        left = len(piece.text) - offset
        if left > room and not opens_the_page and room < _WORTH_BEGINNING:
            return offset
        _put(turn, piece, piece.text[offset : offset + room], self._start.detailed)
        self._room -= min(left, room) + label
        return offset + room if left > room else None

    def _pieces(self, blocks: list[BlockRef], start: Cursor) -> Iterator[_Piece]:
        """From the cursor on: first the turn's words, and then its work."""
        for is_work in (0, 1):
            for ref in blocks:
                if (is_work, ref.seq) >= (start.item.is_work, start.item.seq):
                    yield from (piece for piece in self._of_block(ref, is_work) if piece.item >= start.item)

    def _of_block(self, ref: BlockRef, is_work: int) -> Iterator[_Piece]:
        for position, message in enumerate(self._history.messages(ref.id)):
            if (message.kind not in WORDS) == is_work:
                for is_output, text in enumerate(_texts(message, self._start.detailed)):
                    yield _Piece(Item(is_work, ref.seq, position, is_output), message, text)


def empty_turn(history: History, number: int, blocks: list[BlockRef]) -> Turn:
    """What is said of a turn however little of it is shown."""
    return Turn(
        number,
        iso(blocks[0].started),
        compacted=any(message.compacted for ref in blocks for message in history.messages(ref.id)),
        branch=switches.branch_after(history.snapshot, blocks[-1].id),
        withdrawn=history.is_withdrawn(blocks[0]),
    )


def _texts(message: Message, detailed: bool) -> list[str]:
    """What is shown of a message: nothing, its text, or its text and its output."""
    if message.kind in (Kind.BLANK, Kind.LOOKUP):
        return []
    if message.name == IMPLIED_COMMAND:
        return [message.output]
    if detailed:
        return [message.text, message.output] if message.output else [message.text]
    if message.kind is Kind.EDIT:
        return [] if message.failed else [""]
    is_shown = message.kind in (*WORDS, Kind.REMARK) or is_command(message) or message.name == NOTICE
    return [message.text] if is_shown else []


def _put(turn: Turn, piece: _Piece, text: str, detailed: bool) -> None:
    message, is_output = piece.message, piece.item.is_output
    if message.kind is Kind.PROMPT:
        turn.prompt += text
    elif message.kind is Kind.ANSWER:
        turn.answer = f"{turn.answer}\n\n{text}" if turn.answer else text
    elif is_command(message) and not is_output:
        turn.commands.append(_command(text, message))
    elif is_command(message):
        if not turn.commands:  # the command itself was on the page before
            turn.commands.append(_command(message.text[:80], message))
        turn.commands[-1].output = text
    elif message.kind is Kind.EDIT and not is_output:
        if not message.failed and message.path not in turn.edited:
            turn.edited.append(message.path)
        if detailed:
            turn.details.append(Detail("failed diff" if message.failed else "diff", message.path, text))
    elif message.name == IMPLIED_COMMAND:
        turn.details.append(Detail("note", NOTICE, text))
    elif text:
        turn.details.append(Detail("output" if is_output else message.kind.name.lower(), message.name, text))


def is_command(message: Message) -> bool:
    return is_written_command(message) or message.name == REFUSED_COMMAND


def _command(text: str, message: Message) -> Command:
    if message.name == REFUSED_COMMAND:
        return Command(text, None, refused=True)
    was_stopped = message.failed and message.exit_code is None
    return Command(text, message.exit_code, stopped=was_stopped or UNSET, unsandboxed=message.unsandboxed or UNSET)
