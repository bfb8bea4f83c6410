"""Filling a page with a session's messages, whole and in the order in which they came."""

from collections.abc import Iterator

from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.cursor import Cursor
from agent_history_core.queries.common.history import History
from agent_history_core.queries.transcript.page import empty_turn, is_command
from agent_history_core.queries.transcript.types import Step, Turn
from agent_history_core.sources.events import IMPLIED_COMMAND, NOTICE, REFUSED_COMMAND, Kind, Message

_LABEL_CHARS = 300  # what a step costs besides its words, so that a page of tiny ones stays short too


class Steps:
    """Owns the steps that fit in so many characters, and the cursor at which the next page begins."""

    def __init__(self, history: History, room: int, start: Cursor) -> None:
        self.turns: list[Turn] = []
        self.next: Cursor | None = None
        self._history, self._room, self._start = history, room, start

    def add(self, number: int, blocks: list[BlockRef]) -> bool:
        """Add what fits of a turn. False once the page is full; it always takes one step, so that paging ends."""
        turn = empty_turn(self._history, number, blocks)
        for cursor, message in self._messages(blocks):
            if cursor.in_time < self._start.in_time:
                turn.continued = True
                continue
            self._room -= _LABEL_CHARS + len(message.text) + len(message.output)
            if self._room < 0 and self.turns:
                turn.cut, self.next = True, cursor
                return False
            if not turn.steps:
                self.turns.append(turn)
            turn.steps.append(_step(cursor, message))
        return True

    def _messages(self, blocks: list[BlockRef]) -> Iterator[tuple[Cursor, Message]]:
        for ref in blocks:
            for position, message in enumerate(self._history.messages(ref.id)):
                if message.kind not in (Kind.BLANK, Kind.LOOKUP):
                    yield Cursor.at(ref, position, message, is_output=False, offset=0), message


def _step(cursor: Cursor, message: Message) -> Step:
    if message.name == IMPLIED_COMMAND:  # nobody wrote the command, so only the program's notice is shown
        return Step(kind="note", cursor=str(cursor), name=NOTICE, text=message.output, compacted=message.compacted)
    return Step(
        kind="command" if is_command(message) else message.kind.name.lower(),
        cursor=str(cursor),
        text=message.text,
        name=message.name,
        path=message.path,
        output=message.output,
        exit_code=message.exit_code,
        failed=message.failed,
        refused=message.name == REFUSED_COMMAND,
        unsandboxed=message.unsandboxed,
        compacted=message.compacted,
    )
