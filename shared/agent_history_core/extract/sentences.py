"""Cutting prose into the pieces that can be quoted by themselves: sentences, items of lists and lines of code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SHORTEST = 40  # a shorter sentence stays with its neighbour in the line
_LONGEST = 320
_LINE = re.compile(r"\S[^\n]*")
# A stop before a space, but not that of `1.`, `e.g.` or `vs.`; or a CJK stop, which needs no space.
_END = re.compile(r"(?<!\b\w)(?<!\bvs)[.!?][*\"')]{0,3} +(?![a-z])|[。！？]")
_HAS_A_WORD = re.compile(r"[^\W_]")
_HEADING = re.compile(r"#{1,6} |(?:\d{1,2}\. )?\*\*[^*]{1,120}\*\*:?$")
_ITEM = re.compile(r"[-*•|] |\d{1,2}[.)] ")


class Sentence(NamedTuple):
    """Where a piece lies in its text, and what leads up to it."""

    start: int
    end: int
    line: int  # counts the lines that hold a word
    lead: int | None  # the number of the heading that it stands under, or of the sentence that opens its list
    is_code: bool
    is_heading: bool


def sentences(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    heading: int | None = None
    opening: int | None = None
    in_code = False
    number = 0
    for line in _LINE.finditer(text):
        if line[0].startswith("```"):
            in_code = not in_code
        elif _HAS_A_WORD.search(line[0]):
            is_heading = not in_code and bool(_HEADING.match(line[0]))
            is_listed = in_code or bool(_ITEM.match(line[0]))
            if not is_listed:
                opening = None
            lead = None if is_heading else heading if opening is None else opening
            for start, end in _pieces(text, *line.span(), at_stops=not in_code):
                found.append(Sentence(start, end, number, lead, in_code, is_heading))
            if is_heading:
                heading, opening = len(found) - 1, None
            elif not in_code and line[0].rstrip("* ").endswith((":", "：")):
                opening = len(found) - 1
            number += 1
    return found


def _pieces(text: str, start: int, end: int, at_stops: bool) -> Iterator[tuple[int, int]]:
    """Of one line."""
    for stop in _END.finditer(text, start, end) if at_stops else ():
        if stop.end() - start >= _SHORTEST and end - stop.end() >= _SHORTEST // 2:
            yield from _bounded(text, start, stop.end())
            start = stop.end()
    yield from _bounded(text, start, end)


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Of one sentence: it is cut only if it is very long, and then at a pause if there is one."""
    while end - start > _LONGEST:
        earliest, latest = start + _LONGEST // 3, start + _LONGEST - _SHORTEST
        pauses = (text.rfind(pause, earliest, latest) for pause in ("; ", " — ", ", ", "，", " "))
        cut = next((pause + 1 for pause in pauses if pause >= 0), latest)
        yield start, cut
        start = cut
    yield start, end
