"""Parting a text in the user's role into the sections that a program wrapped in tags, and the remaining words.

A section is told by its form, so a tag need not be known. In doubt it is the person's own markup, and stays.
"""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import NamedTuple

_NAME = r"[A-Za-z][\w.:-]{0,79}"
_OPENING = re.compile(rf'<({_NAME})(\s(?:[^<>"]|"[^"\n]{{0,500}}"){{0,500}})?/?>')
_CLOSING = re.compile(rf"</({_NAME})(?:\s[^<>]{{0,2000}})?>")  # some programs repeat the attributes here
_SPACE = re.compile(r"\s*")
_LINE_END = re.compile(r"[ \t\r]*(?:\n|\Z)")
# Programs write `two-words`, `two_words` or `TWO_WORDS`. JSX and most XML mix the cases, or have a namespace.
_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_-]*|[A-Z][A-Z0-9_-]+")
_SENDER = re.compile(r"\s(?:from|source|sender|origin|\w+_id)=")
# The attributes of a page, a template or a schema.
_MARKUP_ATTRIBUTE = re.compile(
    r"\s(?:class|className|style|slot|href|src|xmlns|on[A-Za-z]+|v-[\w-]+)=|\s[:@#*(\[]|\w:\w+=|=\{"
)
_OF_MARKUP = re.compile(r"\b(?:this|that|these|above) (?:xml|html|jsx|markup|tag|element|snippet)")
_ABOUT_THE_SESSION = re.compile(
    "context|environment|hook|instruction|notice|notification|reminder|session|state|system"
)
_HTML = re.compile(
    "a|article|aside|audio|b|blockquote|body|button|canvas|code|dd|details|dialog|div|dl|dt|em|fieldset|figure|footer"
    "|form|g|h[1-6]|head|header|html|i|iframe|img|input|label|li|link|main|meta|nav|ol|option|p|pre|script|section"
    "|select|slot|small|span|strong|style|svg|table|tbody|td|template|textarea|th|thead|title|tr|ul|video"
)
# The tags with which people lay out a prompt of their own.
_HEADING = re.compile(
    "background|constraints|context|data|document|error|examples?|goal|instructions|logs?|objective|output|plan"
    "|problem|prompt|query|question|request|requirements|role|rules|spec|steps|task|text"
)


class Section(NamedTuple):
    """A tag with what it wraps."""

    name: str
    attributes: str  # as they are written, after a space
    body: str

    @property
    def names_sender(self) -> bool:
        return bool(_SENDER.search(self.attributes))


class Parts(NamedTuple):
    """A text's own words, and the sections that stood around them, in their order."""

    words: str
    sections: list[Section]


def split(text: str, known: Collection[str] = ()) -> Parts:
    """Take a program's sections from the start and the end of `text`. A tag named in `known` is always a program's."""
    text = text.strip()
    if not text.startswith("<") and not text.endswith(">"):
        return Parts(text, [])
    leading = list(_leading(text, known))
    start = leading[-1][1] if leading else 0
    trailing = list(_trailing(text, start, known))
    words = text[start : trailing[-1][1] if trailing else len(text)].strip()
    front, start = _taken(leading, words, known, 0)
    if words.endswith((":", "：")):  # the words bring in what follows
        trailing = list(takewhile(lambda found: found[0].name in known, trailing))
    back, end = _taken(trailing, words, known, len(text))
    return Parts(text[start:end].strip(), front + back[::-1])


def section_at(text: str, start: int) -> tuple[Section, int] | None:
    """The section of any name that opens at `start`, and its end. An unclosed tag is ordinary text."""
    opening = _OPENING.match(text, start)
    if not opening:
        return None
    name, attributes = opening[1], opening[2] or ""
    if opening[0].endswith("/>"):
        return Section(name, attributes.removesuffix("/"), ""), opening.end()
    for closing in _CLOSING.finditer(text, opening.end()):
        if closing[1] == name:
            return Section(name, attributes, text[opening.end() : closing.start()].strip()), closing.end()
    return None


def sections_in(text: str, start: int) -> Iterator[Section]:
    """Each section from `start` on, of any name, up to the first tag that is never closed."""
    while opening := _OPENING.search(text, start):
        found = section_at(text, opening.start())
        if not found:
            return
        yield found[0]
        start = found[1]


def _leading(text: str, known: Collection[str]) -> Iterator[tuple[Section, int]]:
    """The sections at the start, each with its end. One that shares its last line with words is part of a sentence."""
    position = 0
    while found := section_at(text, position):
        section, end = found
        if section.name not in known and not _LINE_END.match(text, end) and not text.startswith("<", end):
            return
        yield found
        space = _SPACE.match(text, end)
        position = space.end() if space else end


def _trailing(text: str, floor: int, known: Collection[str]) -> Iterator[tuple[Section, int]]:
    """The sections at the end, from the last to the first, each with its start."""
    end = len(text)
    while closing := _CLOSING.fullmatch(text, max(floor, text.rfind("</", floor, end)), end):
        name = closing[1]
        start = _last_opening(text, name, floor, closing.start())
        found = section_at(text, start) if start >= 0 else None
        if not found or found[1] != end or (name not in known and text[start - 1 : start] != "\n"):
            return
        yield found[0], start
        end = start
        while end > floor and text[end - 1].isspace():
            end -= 1


def _last_opening(text: str, name: str, floor: int, end: int) -> int:
    while (end := text.rfind(f"<{name}", floor, end)) >= 0:
        if (opening := _OPENING.match(text, end)) and opening[1] == name:
            break
    return end


def _taken(
    found: list[tuple[Section, int]], words: str, known: Collection[str], edge: int
) -> tuple[list[Section], int]:
    """The sections up to the first that is the person's own, and the place where the person's text then begins."""
    sections = []
    for section, inner_edge in found:
        if section.name not in known and not _is_a_programs(section, words):
            break
        sections.append(section)
        edge = inner_edge
    return sections, edge


def _is_a_programs(section: Section, words: str) -> bool:
    name = section.name.lower()
    if not _PLAIN_NAME.fullmatch(section.name) or _HTML.fullmatch(name) or _MARKUP_ATTRIBUTE.search(section.attributes):
        return False
    if section.names_sender:
        return True
    child = _OPENING.match(section.body)
    if "_" not in name and child and _is_markup(child, section):
        return False
    if child and words and not _ABOUT_THE_SESSION.search(name):  # a document, and a question about it
        return False
    if "_" in name or "-" in name:
        return not _speaks_of(words, name)
    return not words and not _HEADING.fullmatch(name)


def _is_markup(child: re.Match[str], parent: Section) -> bool:
    """Whether the first tag inside a section shows it to be a piece of a page or a document."""
    name = child[1]
    if _HTML.fullmatch(name) or not _PLAIN_NAME.fullmatch(name) or _MARKUP_ATTRIBUTE.search(child[2] or ""):
        return True
    return "-" not in parent.name and "_" not in name


def _speaks_of(words: str, name: str) -> bool:
    """Whether the words ask about the section, by its name or as markup."""
    start = words[:2000].lower()
    return name in start or bool(_OF_MARKUP.search(start))
