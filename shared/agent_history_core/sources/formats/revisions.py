"""Revisions for a store in which looking at every record of every session would take too long."""

import heapq
from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from agent_history_core.system import clock

_LATEST_SESSIONS = 16  # these are always looked at thoroughly
_SEPARATOR = " | "


class Outline(NamedTuple):
    """What is quickly known of a session."""

    revision: str  # changes when a record is added or deleted, but need not when one changes in place
    modified: float
    size: int


def full_revision(outline: Outline, thorough: str) -> str:
    return outline.revision + _SEPARATOR + thorough


def revisions(
    outlines: Mapping[str, Outline],
    indexed: Mapping[str, str],
    thorough: Callable[[str], str],
    also_thoroughly: Container[str],
) -> dict[str, str]:
    """Each session's revision. An older one whose outline is as it was keeps the revision that the index has.

    So a record that changes in place in a long idle session, with nothing else, is missed until something does.
    """
    horizon = clock.horizon()
    dated = {name: (outline.modified <= horizon, outline.modified) for name, outline in outlines.items()}
    latest = set(heapq.nlargest(_LATEST_SESSIONS, dated, key=dated.__getitem__))
    found = {}
    for name, outline in outlines.items():
        unexamined = full_revision(outline, "")
        if name in latest or name in also_thoroughly:
            found[name] = full_revision(outline, thorough(name))
        elif indexed.get(name, "").startswith(unexamined):
            found[name] = indexed[name]
        else:
            found[name] = unexamined
    return found
