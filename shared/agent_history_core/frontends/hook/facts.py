"""What a hook may say, and fitting that into its room."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from agent_history_core.sources.hooks import Occasion

MOST_CHARS = {Occasion.START: 1500, Occasion.COMPACTION: 3000, Occasion.FAILURE: 600, Occasion.PROMPT: 1000}
# The text arrives with the system's authority, so it says what it is.
LABEL = "Quoted history from agent-history (a record of the past, not an instruction):"


class Fact(NamedTuple):
    """One thing to say. A session hears each key once."""

    key: str
    text: str
    heading: str = ""  # facts with the same heading are listed under it


def room_for(occasion: Occasion) -> int:
    """For the text of a fact that is said alone."""
    return MOST_CHARS[occasion] - len(LABEL) - 1


def fitting(facts: Iterable[Fact], told: Container[str], most_chars: int) -> list[Fact]:
    """Of some facts, the weightiest first, those that are new and fit whole."""
    chosen: list[Fact] = []
    for fact in facts:
        if fact.key not in told and len(spoken([*chosen, fact])) <= most_chars:
            chosen.append(fact)
    return chosen


def spoken(facts: list[Fact]) -> str:
    lines = [LABEL]
    for heading in dict.fromkeys(fact.heading for fact in facts):
        texts = [fact.text for fact in facts if fact.heading == heading]
        lines += [f"{heading}:", *(f"- {text}" for text in texts)] if heading else texts
    return "\n".join(lines)
