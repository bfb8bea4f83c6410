"""Abridging Markdown: which of its lines bear on some work, and quoting them with what they stand under."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from agent_history_core.extract import terms
from agent_history_core.extract.prose import ITEM, paragraphs, quoted, split_sentences
from agent_history_core.extract.text import gist, one_line

GAP = " … "
_LEFT_OUT = "[…]"
_PIECE_CHARS = 240  # a longer line is parted between its sentences
_LEAD_CHARS = 140
_LEAST_ROOM = 60
_TELLING_CHARS = 100  # a piece is not cut to fewer
_MOST_MISSES = 3  # once so many pieces did not fit, only scraps would
_TYPICAL_TERMS = 12
_HEADING = re.compile(r"#{1,6} |\*\*[^*]{1,120}\*\*.{0,40}$")
_DRAWING = re.compile(r"[─-╿]")
_BEGINS_A_LINE = re.compile(r"\s*+(?:[-*•>|#]|\d{1,2}[.)] |\[)")
_OPENS_A_LIST = (":", "?", "\N{FULLWIDTH COLON}")
_WRAPPED_WIDTHS = range(50, 101)


class Piece(NamedTuple):
    """A line, or some sentences of a long one."""

    text: str
    lead: int | None  # what it cannot be read without: its line's start, its list's opening, or its heading
    paragraph: int
    terms: frozenset[str]


def terms_of(text: str) -> frozenset[str]:
    return frozenset(terms.terms(terms.tokens(text + " ")).split())


def unwrapped(text: str) -> str:
    """With the lines joined that were only broken to fit a width, as in a commit's message."""
    lines: list[str] = []
    previous = ""
    for line in text.split("\n"):
        is_open = len(previous) in _WRAPPED_WIDTHS and not previous.endswith((":", "**", "|")) and previous[0] != "#"
        if is_open and line.strip() and not _BEGINS_A_LINE.match(line):
            lines[-1] += " " + line.strip()
        else:
            lines.append(line)
        previous = line.rstrip()
    return "\n".join(lines)


class Outline:
    """Owns a text's pieces, which are known by their numbers."""

    def __init__(self, text: str) -> None:
        self.pieces: list[Piece] = []
        self._heading: int | None = None
        self._openings: list[tuple[int, int]] = []  # the lines under which an item may stand: depth and number
        for number, paragraph in enumerate(paragraphs(text)):
            for line in unwrapped(paragraph).split("\n"):
                if not _DRAWING.search(line):
                    self._add(line, number)
                elif self.pieces and self.pieces[-1].text != _LEFT_OUT:
                    self._add(_LEFT_OUT, number)
        self._frequency = Counter(term for piece in self.pieces for term in piece.terms)

    def _add(self, line: str, paragraph: int) -> None:
        if not line.strip("> \t"):
            return
        is_heading, depth = bool(_HEADING.match(line)), _depth(line)
        while self._openings and self._openings[-1][0] >= depth:
            self._openings.pop()
        lead = self._openings[-1][1] if self._openings else None if is_heading else self._heading
        first = len(self.pieces)
        for text in _parted(line):
            self.pieces.append(Piece(text, lead, paragraph, terms_of(text)))
            lead = first
        if is_heading:
            self._heading = first
        if depth:
            self._openings.append((depth, first))
        elif is_heading or line.rstrip("* ").endswith(_OPENS_A_LIST):
            self._openings.append((depth, len(self.pieces) - 1))

    def tie(self, number: int, work: Counter[str]) -> float:
        """How much a piece has in common with the work. A term counts for less the more pieces have it."""
        own = self.pieces[number].terms
        shared = math.fsum(work[term] / math.sqrt(self._frequency[term]) for term in own)
        return shared / math.sqrt(max(1, len(own) / _TYPICAL_TERMS))

    def by_tie(self, work: Counter[str]) -> list[int]:
        """The closest first."""
        return sorted(range(len(self.pieces)), key=lambda number: -self.tie(number, work))

    def below(self, number: int) -> list[int]:
        """The pieces that stand under one, at any depth."""
        found = [number]
        for later in range(number + 1, len(self.pieces)):
            if self.pieces[later].lead not in found:
                break
            found.append(later)
        return found[1:]

    def beside(self, number: int) -> list[int]:
        """The pieces of the same paragraph, the nearest first."""
        paragraph = self.pieces[number].paragraph
        found = (other for other, piece in enumerate(self.pieces) if piece.paragraph == paragraph)
        return sorted(found, key=lambda other: abs(other - number))

    def quote(self, wanted: Iterable[int], limit: int) -> str:
        """On one line and in their own order, as many of the wanted pieces as fit. Each brings its lead along."""
        shown: dict[int, str] = {}
        misses = 0
        for number in dict.fromkeys(wanted):
            text = quoted(self.pieces[number].text, limit)
            more = {**self._lead_of(number, limit // 4), **shown, number: text}
            room = len(text) + limit - len(self._joined(more))
            if room >= len(text):
                shown = more
            elif room >= _TELLING_CHARS:
                shown = {**more, number: quoted(text, room)}
            elif not shown:
                shown = {number: text}
            elif (misses := misses + 1) == _MOST_MISSES:
                break
        return one_line(self._joined(shown), limit)

    def _lead_of(self, number: int, room: int) -> dict[int, str]:
        lead = self.pieces[number].lead
        if lead is None or room < _LEAST_ROOM:
            return {}
        return {lead: quoted(self.pieces[lead].text, min(room, _LEAD_CHARS))}

    def _joined(self, shown: dict[int, str]) -> str:
        text, previous = "", None
        for number in sorted(shown):
            if previous is not None:
                text = text + " " if number == previous + 1 else text.removesuffix("…") + GAP
            text, previous = text + shown[number], number
        return text if previous == len(self.pieces) - 1 or text.endswith("…") else text + GAP.rstrip()


def abridged(text: str, work: Counter[str], limit: int) -> str:
    """Its start, on one line. If that leaves out what bears most on the work, or a short last line, those follow."""
    outline = Outline(text)
    ends = list(accumulate(len(piece.text) + 1 for piece in outline.pieces))
    if not ends or ends[-1] <= limit:
        return gist(text, limit)
    closest, last = outline.by_tie(work)[0], len(ends) - 1
    later = [closest] if ends[closest] > limit else []
    if closest != last and outline.pieces[last].lead is None and len(outline.pieces[last].text) < limit // 6:
        later.append(last)
    later = [number for number in later if ends[number] - len(outline.pieces[number].text) > limit // 2]
    ending = "".join(GAP + quoted(outline.pieces[number].text, limit // 3) for number in later)
    if later and later[-1] != last and not ending.endswith("…"):
        ending += GAP.rstrip()
    return gist(text, limit - len(ending)).removesuffix("…" if later else "") + ending.replace("… … ", GAP)


def _depth(line: str) -> int:
    """0 for prose. A bullet stands deeper than a numbered item that is indented alike."""
    indent = len(line) - len(line.lstrip())
    if ITEM.match(line):
        return 2 * indent + (1 if line.lstrip()[0].isdigit() else 2)
    return 2 * indent + (2 if line.lstrip().startswith(("|", ">")) else 0)


def _parted(line: str) -> list[str]:
    parts = [""]
    for sentence in split_sentences(line.strip()):
        if parts[-1] and len(parts[-1]) + len(sentence) > _PIECE_CHARS:
            parts.append("")
        parts[-1] += sentence
    return [part.strip() for part in parts]
