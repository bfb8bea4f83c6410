"""Texts that an agent recorded as the person's input. An app or a plugin may have added to one, or sent all of it."""

import re
from collections.abc import Collection, Iterable

from agent_history_core.sources import wrappers
from agent_history_core.sources.events import Kind, Message
from agent_history_core.sources.wrappers import Parts, Section

IMAGE = "[Image]"  # stands for a prompt that has no words
_INSTRUCTING_TAG = re.compile(r"(?i)context|instructions|reminder|notice|skill|image|permissions|aborted|user_action")


def parted(text: str, known: Collection[str] = ()) -> Parts:
    """As `wrappers.split`. But a text that is all in tags of one plain word is more likely to have been pasted."""
    parts = wrappers.split(text, known)
    if parts.words or any(one.name in known or one.names_sender or not one.name.isalnum() for one in parts.sections):
        return parts
    return Parts(text.strip(), [])


def delivered(sections: Iterable[Section]) -> str:
    """The news in a program's sections, without those that instruct the model."""
    return "\n".join(section.body for section in sections if not _INSTRUCTING_TAG.search(section.name))


def added_blocks(blocks: list[str]) -> list[str]:
    """Those that are all in a program's tags. Beside a typed one, such a block is the program's whatever its name."""
    added = [block for block in blocks if not parted(block).words]
    return added if len(added) < len(blocks) else []


def news_in(blocks: list[str]) -> str:
    return delivered(section for block in blocks for section in parted(block).sections)


def messages(text: str, stand_in: str = "") -> list[Message]:
    """An input's prompt, and a note with the sections' news. Without words, `stand_in` names what was attached."""
    words, sections = parted(text)
    return [Message(Kind.PROMPT, words or stand_in), Message(Kind.NOTE, delivered(sections))]
