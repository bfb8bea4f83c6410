"""Lines of styled text. All that is drawn passes through `harmless`."""

import re
from collections.abc import Iterable

from agent_history_core.extract.text import printable
from agent_history_core.queries.common.style import Style, cells

Line = list[tuple[str, str]]  # pieces of text, each after its look

# The terminal's own colours, and only those that can be read on both a light and a dark ground.
LOOKS = {
    "bold": "bold",
    "dim": "dim",
    "red": "ansired",
    "green": "ansigreen",
    "yellow": "ansimagenta",
    "cyan": "ansicyan",
    "label": "nobold ansicyan",
    "match": "nodim bold underline ansimagenta",
    "notice": "bold ansired",
    "selected": "reverse",
}
_MARK = "\0"  # no stored text holds one
_WIDEST_TEXT = 120
_BEFORE_A_WORD = re.compile(r"(?<= )\S|[/\\]\S")
_SHORT_WORD = 3  # a shorter match is marked only where it is a whole word
# Terminals do not agree on the width of emoji that are joined or selected by these two.
_LAYOUT_BREAKERS = {ord("\t"): " ", ord("\n"): " ", 0x200D: None, 0xFE0F: None}


class Layout(Style):
    """The commands' layout for a terminal, with marks that `pieces` reads in place of escape sequences."""

    def __init__(self, width: int) -> None:
        super().__init__(max(1, min(width, _WIDEST_TEXT)))

    def paint(self, text: str, look: str) -> str:
        return f"{_MARK}{look}{_MARK}{text}{_MARK}{_MARK}"


def pieces(marked: str) -> Line:
    """One of a `Layout`'s lines."""
    parts = ["", *marked.split(_MARK)]
    return [(LOOKS.get(look, ""), text) for look, text in zip(parts[::2], parts[1::2], strict=False) if text]


def paragraph(text: str, width: int, look: str = "", indent: str = "") -> list[Line]:
    return [pieces(line) for line in Layout(width).lines(text, indent, look)]


def harmless(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return printable(text).translate(_LAYOUT_BREAKERS)


def ending(text: str, width: int) -> str:
    """As much of a text's end as fits, marked if it is cut. It begins with a whole word or folder if it can."""
    if cells(text) <= width:
        return text
    start = max(0, len(text) - width)
    while start < len(text) and cells(text[start:]) >= width:
        start += 1
    boundary = _BEFORE_A_WORD.search(text, start)
    return "…" + text[boundary.start() if boundary else start :]


def highlighted(lines: list[Line], words: Iterable[str]) -> list[Line]:
    """With the words marked wherever they begin a word, or a part of an identifier."""
    longest_first = sorted(set(words) - {""}, key=len, reverse=True)
    if not longest_first:
        return lines
    choices = (re.escape(word) + ("(?![a-z])" if len(word) < _SHORT_WORD else "") for word in longest_first)
    pattern = re.compile(rf"(?:(?<![A-Za-z])|(?![a-z]))((?i:{'|'.join(choices)}))")
    return [
        [
            (LOOKS["match"] if number % 2 else look, part)
            for look, text in line
            for number, part in enumerate(pattern.split(text))
        ]
        for line in lines
    ]


def filled(lines: list[Line], height: int) -> list[Line]:
    """Exactly so many lines."""
    return [*lines[: max(0, height)], *([] for _ in range(height - len(lines)))]
