"""Sharing a number of characters among the sections of a brief, and among the items of a list."""

from collections.abc import Callable
from typing import NamedTuple

from agent_history_core.queries.common.style import clip
from agent_history_core.queries.handoff.shortening import CUT, by_its_ends, fair_share

_SHORTEST_ITEM = 150


class Claim(NamedTuple):
    """What a section may take, as shares of the whole. All get their least, then their usual, and then what is left."""

    least: float
    usual: float
    rank: int  # the lowest is served first


class Section(NamedTuple):
    """A part of the brief."""

    title: str
    body: Callable[[int], str]  # in at most so many characters
    claim: Claim


def bodies(sections: list[Section], room: int) -> list[str]:
    """Each section's text, with at most `room` characters in all."""
    texts = [""] * len(sections)
    by_rank = sorted(range(len(sections)), key=lambda number: sections[number].claim.rank)
    claims = [section.claim for section in sections]
    for shares in ([claim.least for claim in claims], [claim.usual for claim in claims], [1.0] * len(claims)):
        for number in by_rank:
            free = room - sum(map(len, texts)) + len(texts[number])
            longer = sections[number].body(min(free, int(room * shares[number])))
            texts[number] = max(texts[number], longer, key=len)
    return texts


def listed(items: list[str], room: int, from_both_ends: bool = False) -> str:
    """As many lines as can each say something, and a mark if some are left out: the last, or those after the first."""
    by_worth = list(range(len(items)))
    if from_both_ends:
        by_worth = by_worth[-1:] + by_worth[:-1][:1] + by_worth[-2:0:-1]
    for kept in range(len(items), 0, -1):
        lines = [f"- {items[number]}" for number in sorted(by_worth[:kept])]
        rest = [CUT] if kept < len(items) else []
        share = fair_share([len(line) + 1 for line in lines], room - len("".join(rest)))
        if share > min(_SHORTEST_ITEM, max(map(len, lines))):
            return "\n".join([*(by_its_ends(line, share - 1) for line in lines), *rest])
    return ""


def series(label: str, items: list[str], total: int, room: int) -> str:
    """The first items on one line, and how many of the total are left out."""
    for kept in range(len(items), 0, -1):
        line = f"{label}: {'; '.join(items[:kept])}" + (f"; and {total - kept} more" if kept < total else "")
        if len(line) <= room:
            return line
    return clip(f"{label}: {total}", room)
