"""How a turn ended: with a closing answer, or cut off while the agent was only saying what it would do next."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import NOTICE, Kind, Message

_WORK = (Kind.COMMAND, Kind.EDIT, Kind.TOOL, Kind.LOOKUP)
_CLOSING_BLOCKS = 3
_NARRATION_CHARS = 400
# A last sentence that says what comes next, unless that is to wait.
_NEXT_STEP = re.compile(
    r"(?:^|[.!\u2014] )(?:now,? )?(?:let me|I['\u2019]ll|I['\u2019]m going to) "
    r"(?!know|wait|hold|leave|keep|stop|be |let |report|remember|use )(?:[^.!?\n]|\.(?=\S))*+[.…]{0,3}$",
    re.IGNORECASE,
)


class LastWords(NamedTuple):
    """The last thing that the agent said in a turn."""

    message: Message
    ref: BlockRef
    closing: bool  # False if work followed, so that it is narration and the turn was cut off or still runs


def last_words(history: History, turn: Sequence[BlockRef]) -> LastWords | None:
    """From one turn's blocks, in their order. None if the agent said nothing near its end."""
    ending: list[Message] = []
    for ref in reversed(turn[-_CLOSING_BLOCKS:]):
        ending[:0] = history.messages(ref.id)
        for message in reversed(history.messages(ref.id)):
            if message.kind is Kind.ANSWER:
                return LastWords(message, ref, closing=is_closed(ending))
    return None


def is_closed(messages: Sequence[Message]) -> bool:
    """Whether the messages end in a closing answer."""
    if _ends_in_a_settled_reply(messages):
        return True
    for message in reversed(messages):
        if message.kind is Kind.ANSWER:
            return not _announces(message.text)
        if _is_work(message):
            break
    return False


def _ends_in_a_settled_reply(messages: Sequence[Message]) -> bool:
    """Some programs apply a reply's edits and say no more. The source then marks its words, or else a notice."""
    last = next((message for message in reversed(messages) if not message.call.startswith("!")), None)
    return bool(last and last.settled and not last.call and (last.kind is Kind.ANSWER or last.name == NOTICE))


def closing_answer(history: History, turn: Sequence[BlockRef]) -> str:
    """The answer with which the agent ended a turn; empty if it never got that far."""
    words = last_words(history, turn)
    return words.message.text if words and words.closing else ""


def _is_work(message: Message) -> bool:
    """Ticking off a to-do list is none, nor is a command that the person typed. Calling a subagent is."""
    if (message.plan and not message.plan.proposal) or message.call.startswith("!"):
        return False
    return message.kind in _WORK or (message.kind is Kind.NOTE and bool(message.call))


def _announces(answer: str) -> bool:
    """True of words that lead up to a step which was never recorded: `Now the tests:`, or `Let me look.`"""
    answer = answer.strip()
    if answer.endswith((":", "\N{FULLWIDTH COLON}")):
        return True
    return len(answer) <= _NARRATION_CHARS and "\n" not in answer and bool(_NEXT_STEP.search(answer))
