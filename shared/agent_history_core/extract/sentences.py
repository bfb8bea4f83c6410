"""Cutting prose into the pieces that can be quoted by themselves: sentences, items of lists and lines of code."""

import re

import msgspec

_SHORTEST = 40  # a shorter sentence stays with its neighbour in the line
_LONGEST = 320
_LINE = re.compile(r"\S[^\n]*")
# A stop before a space, but not that of `1.`, `e.g.` or `vs.`; or a CJK stop, which needs no space.
# The stops open the pattern, since that is found fastest.
_END = re.compile(r"[.!?。！？](?:(?<=[。！？])|(?<!\b\w.)(?<!\bvs.)[*\"')]{0,3} +(?![a-z]))")
_HAS_A_WORD = re.compile(r"[^\W_]")
_HEADING = re.compile(r"#{1,6} |(?:\d{1,2}\. )?\*\*[^*]{1,120}\*\*:?$")
_ITEM = re.compile(r"[-*•|] |\d{1,2}[.)] ")


class Sentence(msgspec.Struct, frozen=True, gc=False):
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
    for match in _LINE.finditer(text):
        line = match[0]
        if line.startswith("```"):
            in_code = not in_code
        elif _HAS_A_WORD.search(line):
            is_heading = not in_code and bool(_HEADING.match(line))
            if opening is not None and not (in_code or _ITEM.match(line)):
                opening = None
            lead = None if is_heading else heading if opening is None else opening
            start, line_end = match.span()
            for end in _ends(text, start, line_end, at_stops=not in_code):
                found.append(Sentence(start, end, number, lead, in_code, is_heading))
                start = end
            if is_heading:
                heading, opening = len(found) - 1, None
            elif not in_code and line.rstrip("* ").endswith((":", "：")):
                opening = len(found) - 1
            number += 1
    return found


def _ends(text: str, start: int, end: int, at_stops: bool) -> list[int]:
    """Where the pieces of one line end."""
    ends = []
    if at_stops and end - start >= _SHORTEST + _SHORTEST // 2:
        for stop in _END.finditer(text, start, end):
            if stop.end() - start >= _SHORTEST and end - stop.end() >= _SHORTEST // 2:
                ends += _bounded(text, start, stop.end())
                start = stop.end()
    return ends + _bounded(text, start, end)


def _bounded(text: str, start: int, end: int) -> list[int]:
    """The same for one sentence: it is cut only if it is very long, and then at a pause if there is one."""
    ends = []
    while end - start > _LONGEST:
        earliest, latest = start + _LONGEST // 3, start + _LONGEST - _SHORTEST
        pauses = (text.rfind(pause, earliest, latest) for pause in ("; ", " — ", ", ", "，", " "))
        start = next((pause + 1 for pause in pauses if pause >= 0), latest)
        ends.append(start)
    return [*ends, end]
