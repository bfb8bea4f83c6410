"""How a turn ended: with a closing answer, or cut off while the agent was only saying what it would do next."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Kind, Message

_WORK = (Kind.COMMAND, Kind.EDIT, Kind.TOOL, Kind.LOOKUP)
_CLOSING_BLOCKS = 3


class LastWords(NamedTuple):
    """The last thing that the agent said in a turn."""

    message: Message
    ref: BlockRef
    closing: bool  # False if work followed, so that it is narration and the turn was cut off or still runs


def last_words(history: History, turn: Sequence[BlockRef]) -> LastWords | None:
    """From one turn's blocks, in their order. None if the agent said nothing near its end."""
    work_followed = False
    for ref in reversed(turn[-_CLOSING_BLOCKS:]):
        for message in reversed(history.messages(ref.id)):
            if message.kind is Kind.ANSWER:
                return LastWords(message, ref, closing=not work_followed and not _announces(message.text))
            work_followed = work_followed or _is_work(message)
    return None


def closing_answer(history: History, turn: Sequence[BlockRef]) -> str:
    """The answer with which the agent ended a turn; empty if it never got that far."""
    words = last_words(history, turn)
    return words.message.text if words and words.closing else ""


def _is_work(message: Message) -> bool:
    """A note with a call hands work to a subagent. A command without the agent's call was typed by the person."""
    is_delegation = message.kind is Kind.NOTE and bool(message.call)
    return is_delegation or (message.kind in _WORK and not message.call.startswith("!"))


def _announces(answer: str) -> bool:
    """True of words that lead up to a step which was never recorded: `Now the tests:`."""
    return answer.rstrip().endswith((":", "\N{FULLWIDTH COLON}"))
