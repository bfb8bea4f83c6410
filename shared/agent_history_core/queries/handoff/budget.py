"""Sharing a number of characters among the sections of a brief, and among the items of a list."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agent_history_core.queries.common.style import clip
from agent_history_core.queries.handoff.shortening import by_its_ends

_LEAST_SHARE = 75  # an item is shown only if it can have one of these, and another for each unit of its weight
_NEVER_CUT = 260  # cutting so short an item would save little, and could turn its sense
_LEFT_OUT_CHARS = 26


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


class Item(NamedTuple):
    """An entry of a list."""

    label: str
    text: str
    rank: tuple[int, int] = (0, 0)  # the highest is the first to go
    weight: int = 1  # how many shares of the room it may take
    shorten: Callable[[str, int], str] = by_its_ends

    def within(self, room: int) -> str:
        return self.label + self.shorten(self.text, room - len(self.label))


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


def fair_share(wanted: Sequence[int], room: int, weights: Sequence[int] = ()) -> int:
    """The most that each unit of weight may have, so that all fit. What the small ones leave goes to the others."""
    claims = sorted(zip(wanted, weights or [1] * len(wanted), strict=True), key=lambda claim: claim[0] / claim[1])
    waiting = sum(weight for _, weight in claims)
    for size, weight in claims:
        if size > (share := room // waiting) * weight:
            return share
        room, waiting = room - size, waiting - weight
    return max(wanted, default=0)


def listed(items: list[Item], room: int, total: int = 0) -> str:
    """As many items as can each say something, in their order. Given a `total`, it says how many are left out."""
    sizes = [len(item.label + item.text) + 1 for item in items]
    if total and (total > len(items) or sum(sizes) > room):
        room -= _LEFT_OUT_CHARS
    kept = _those_that_fit(items, sizes, room)
    least = [_least(items[number], sizes[number], room) for number in kept]
    wanted = [sizes[number] - had for number, had in zip(kept, least, strict=True)]
    share = fair_share(wanted, room - sum(least), [items[number].weight for number in kept])
    lines = [
        items[number].within(had + share * items[number].weight - 1) for number, had in zip(kept, least, strict=True)
    ]
    if kept and total > len(kept):
        lines.append(f"({total - len(kept)} more not shown)")
    return "\n".join(lines)


def _least(item: Item, size: int, room: int) -> int:
    if size <= _NEVER_CUT:
        return size
    return min(size, _LEAST_SHARE * (item.weight + 1), max(2 * _LEAST_SHARE, room * 2 // 3))


def _those_that_fit(items: list[Item], sizes: list[int], room: int) -> list[int]:
    kept, spare = [], room
    for number in sorted(range(len(items)), key=lambda number: items[number].rank):
        least = _least(items[number], sizes[number], room)
        if least <= spare:
            kept.append(number)
            spare -= least
    return sorted(kept)


def series(label: str, items: list[str], total: int, room: int) -> str:
    """The first items on one line, and how many of the total are left out."""
    for kept in range(len(items), 0, -1):
        line = f"{label}: {'; '.join(items[:kept])}" + (f"; and {total - kept} more" if kept < total else "")
        if len(line) <= room:
            return line
    return clip(f"{label}: {total}", room)
