"""A place in a session, as the text that a hit or a page gives for reading on."""

import re
from typing import NamedTuple

from agent_history_core.errors import UsageError
from agent_history_core.index.selection import BlockRef
from agent_history_core.sources.events import Kind, Message

WORDS = (Kind.PROMPT, Kind.ANSWER)  # in each turn, the words come before the work
_LEAD_IN = 200  # characters shown before a hit
# [agent/] t or d, the turn, and perhaps .item.offset
_CURSOR = re.compile(r"(?:([\w-]{1,99})/)?([td])(\d{1,9})(?:\.([01])\.(\d{1,9})\.(\d{1,2})\.([01])\.(\d{1,9}))?")


class Item(NamedTuple):
    """A message's text or its output. These sort in the order in which a turn is shown."""

    is_work: int = 0
    seq: int = 0
    position: int = 0
    is_output: int = 0


FIRST_ITEM = Item()


class Cursor(NamedTuple):
    """A place in a session that an append does not move."""

    turn: int
    item: Item = FIRST_ITEM
    offset: int = 0
    detailed: bool = True  # with outputs and diffs
    agent: str = ""

    @classmethod
    def at(cls, ref: BlockRef, position: int, message: Message, is_output: bool, offset: int) -> "Cursor":
        item = Item(int(message.kind not in WORDS), ref.seq, position, int(is_output))
        return cls(ref.session_turn, item, max(0, offset - _LEAD_IN), agent=ref.agent)

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        if not (found := _CURSOR.fullmatch(text.strip())):
            raise UsageError(f"cursor: {text[:60]!r} is not one that a search or a page gave")
        agent, form, *numbers = found.groups()
        turn, *item, offset = (int(number or 0) for number in numbers)
        return cls(turn, Item(*item), offset, form == "d", agent or "")

    @property
    def is_inside_its_turn(self) -> bool:
        return self.item != FIRST_ITEM or self.offset > 0

    @property
    def in_time(self) -> tuple[int, int, int]:
        """Sorts the messages of one run in the order in which they came."""
        return self.turn, self.item.seq, self.item.position

    def __str__(self) -> str:
        agent = f"{self.agent}/" if self.agent else ""
        place = "".join(f".{number}" for number in (*self.item, self.offset)) if self.is_inside_its_turn else ""
        return f"{agent}{'d' if self.detailed else 't'}{self.turn}{place}"
