"""An answer's Markdown as a list of plain sentences, each of which knows what it stands under."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from agent_history_core.extract.sentences import Sentence, sentences
from agent_history_core.extract.text import one_line

_CHARS_READ = 20_000
_CODE_CHARS = 160
# A box's edge, a directive to the agent's window, or a tag on a line of its own.
_NOT_PROSE = re.compile(r".{0,40}─{5}|::[\w-]{1,40}\{|</?[\w-]{1,40}>$")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,600}\)")
# A cheer or a word of transition at the start, or a block of citations at the end that an agent's window hides.
_NO_CONTENT = re.compile(
    r"\A\s*(?:(?:(?:Perfect|Excellent|Great)[.!]|Now I (?:have|see) \w{1,3} (?:full|complete) picture\.)\s+){1,2}"
    r"(?=\S)|\n<[\w-]{0,20}citation>(?s:.*)"
)
_DECORATION = re.compile(r"(?<![/*])\*\*(?!/\*)|\*\*(?=/\w+\*\*)|^(?:#{1,6}|>) ")
_STOP = re.compile(r"(?<=[a-z`)][.!?]) (?=[A-Z])")
_DRAFT = re.compile(r"(?:here(?:.s| is) (?:the|my|a) )?(?:proposed|draft|suggested)\b", re.IGNORECASE)
_POINTING_BACK = re.compile(r"(?:These|Those|They|This|That|Both) (?:is|are|was|were|ha[sd]|have|do|does|did|will)\b")
_NUMBER = re.compile(r"\d{1,2}[.)] ")
LIST_MARK = re.compile(r"(?:[-*•]|\d{1,2}[.)]) ")
COLONS = (":", "\N{FULLWIDTH COLON}")
QUESTION_MARKS = ("?", "\N{FULLWIDTH QUESTION MARK}")


class Role(Enum):
    """What a line is in its answer."""

    HEADING = auto()
    PARAGRAPH = auto()
    POINT = auto()  # an item of a list, a row of a table, or a numbered heading
    DETAIL = auto()  # what stands under a point
    CODE = auto()


class Piece(NamedTuple):
    """A sentence, or a whole block of code."""

    text: str
    role: Role
    opens_line: bool
    under: int | None  # the number of the piece without which this one could be misread

    @property
    def points_back(self) -> bool:
        """Whether its subject is in the sentence before it."""
        return self.role is Role.PARAGRAPH and bool(_POINTING_BACK.match(self.text))

    @property
    def introduces(self) -> bool:
        return self.text.endswith(COLONS)


@lru_cache(maxsize=16)  # an entry reads its last answer four times, with up to twelve earlier ones between
def outline(answer: str) -> list[Piece]:
    """The list is shared between callers, so none may change it."""
    answer = _LINK.sub(r"\1", _NO_CONTENT.sub("", answer[:_CHARS_READ]))
    builder = _Builder()
    for _, group in groupby(sentences(answer), key=lambda found: None if found.is_code else found.line):
        builder.take(answer, list(group))
    return builder.pieces


class _Builder:
    """Owns the pieces, and remembers what the next line would stand under."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self._heading: int | None = None
        self._lead_in: int | None = None  # the sentence that introduced the list in hand
        self._point: int | None = None
        self._draft: int | None = None  # the label of a proposed text, whose own headings tell of no work done
        self._in_table = False

    def take(self, answer: str, line: list[Sentence]) -> None:
        texts = [" ".join(answer[found.start : found.end].split()) for found in line]
        is_row, was_in_table = texts[0].startswith("|"), self._in_table
        self._in_table = is_row
        plain = [_DECORATION.sub("", text) for text in texts]
        if line[0].is_code:
            self._add([f"`{one_line(' ; '.join(texts), _CODE_CHARS)}`"], Role.CODE, self._context())
        elif is_row:
            if was_in_table:  # the first row only names the columns
                self._take_item([_row(" ".join(plain))], is_indented=False)
        elif line[0].is_heading and not self._is_indented(answer, line):
            self._take_heading(" ".join(plain))
        elif LIST_MARK.match(plain[0]) or (self._point is not None and self._is_indented(answer, line)):
            self._take_item(plain, self._is_indented(answer, line))
        elif not _NOT_PROSE.match(texts[0]):
            self._take_paragraph(plain)

    @staticmethod
    def _is_indented(answer: str, line: list[Sentence]) -> bool:
        return answer[: line[0].start].endswith(("  ", "\t"))

    def _take_heading(self, text: str) -> None:
        self._heading, self._lead_in, self._point = len(self.pieces), None, None
        is_labelling = text[-1:].isalnum() or text.endswith((")", "`"))
        role = Role.POINT if _NUMBER.match(text) else Role.HEADING
        self._add([f"{text}:" if is_labelling else text], role, self._draft)

    def _take_item(self, texts: list[str], is_indented: bool) -> None:
        if is_indented and self._point is not None:
            self._add(texts, Role.DETAIL, self._point)
        elif self._is_under_point():
            self._add(texts, Role.DETAIL, self._context())
        else:
            self._point = len(self.pieces)
            self._add(texts, Role.POINT, self._context())

    def _take_paragraph(self, texts: list[str]) -> None:
        self._add([part for text in texts for part in _questions_apart(text)], Role.PARAGRAPH, self._heading)
        self._lead_in, self._point = len(self.pieces) - 1 if self.pieces[-1].introduces else None, None

    def _is_under_point(self) -> bool:
        return self._heading is not None and self.pieces[self._heading].role is Role.POINT

    def _context(self) -> int | None:
        return self._heading if self._lead_in is None else self._lead_in

    def _add(self, texts: list[str], role: Role, under: int | None) -> None:
        first = len(self.pieces)
        self.pieces.append(Piece(texts[0], role, True, under))
        self.pieces += [Piece(text, role, False, under if role is Role.PARAGRAPH else first) for text in texts[1:]]
        if self._draft is None and self.pieces[-1].introduces and _DRAFT.match(self.pieces[-1].text):
            self._draft = len(self.pieces) - 1


def _questions_apart(text: str) -> list[str]:
    """Short sentences come joined to their neighbours, but a question must stand by itself."""
    return _STOP.split(text) if "?" in text else [text]


def _row(text: str) -> str:
    """A table's row as an item of a list, without its running number."""
    cells = [cell for cell in map(str.strip, text.split("|")) if cell]
    return "- " + ", ".join(cells[1:] if len(cells) > 1 and cells[0].isdigit() else cells)
