"""What a statement is. It stands apart, so that reading the stored ones does not compile the cues."""

from enum import IntEnum
from typing import NamedTuple

RULE_WEIGHT = 4  # with this much, a sentence is a rule although it was said only once
_AGAINST = "not "


class Role(IntEnum):
    """What a sentence does to a rule. The values are stored."""

    GIVES = 0
    ECHOES = 1  # it bears one out, and cannot stand for it: a fragment, an exhortation, or a task that serves it
    LIFTS = 2  # it allows what was forbidden, or waives what was demanded


class Statement(NamedTuple):
    """A sentence that is a rule, or would be if other sessions repeated it."""

    quote: str
    weight: int
    practices: tuple[str, ...]  # the names of those that it asks for. One that it forbids begins with `not`
    wanted: frozenset[str]  # its terms, apart from the next
    rejected: frozenset[str]  # those that a negation covers
    role: Role


def opposite(practice: str) -> str:
    return practice.removeprefix(_AGAINST) if practice.startswith(_AGAINST) else _AGAINST + practice
