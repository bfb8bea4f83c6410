"""Secrets in tables whose cells are parted by bars, plain or drawn: beside a secret's name, or below one."""

from collections.abc import Iterable, Iterator

from agent_history_core.extract.redact import margins
from agent_history_core.extract.redact.scanning import Span
from agent_history_core.system.secrets.names import Secrecy, secrecy
from agent_history_core.system.secrets.patterns import lazy
from agent_history_core.system.secrets.verdicts import is_secret

_NAME_CHARS = 60
_RULE = lazy(r"(?:[^\s|]{1,200}[:-](?=[-+|])| *+\d++[→\t])?[-+|: ]++")  # perhaps after a margin
_CELL = lazy(r"[^|]*+\|?")
_DRAWN_BARS = "│┃║"
_DRAWN_CELL = lazy(rf"[{_DRAWN_BARS}] ++[^\s\u2500-\u257f]{{8}}")  # one that is long enough for a secret
_DRAWN_LINES = lazy("[\u2500-\u257f]++")
_RECORD_FIELD = lazy(r" *+\w++ ++\| \S++ *")  # as psql prints a row that it expands
_LONG_CELL = lazy(r"\|[ \t]*+[^\s|]{8,}+[ \t]*+(?:\||$)")
_FRAME = lazy(r"[-+ \t→\d]*+\|")
_MARKUP = " \t|*`"


def find(text: str) -> Iterable[Span]:
    if not text.isascii():
        text = _with_plain_bars(text)
    return _in_tables(text) if "|" in text and " | " in text else ()


def _in_tables(text: str) -> Iterator[Span]:
    text = text.replace("|\\n", "| \n").replace('"|', "\n|")  # a table in a string of JSON; each cell keeps its place
    headings: list[str] = []
    end = -1
    while (bar := text.find(" | ", end + 1)) >= 0:
        start = text.rfind("\n", 0, bar) + 1
        if start > end + 1 and not _RULE.fullmatch(text, end + 1, start - 1):
            headings = []
        end = text.find("\n", bar)
        end = len(text) if end < 0 else end
        next_end = text.find("\n", end + 1, end + 2000)
        if _RULE.fullmatch(text, start, end):
            continue
        may_begin_with_secret = headings and _level(headings[0])
        if may_begin_with_secret or _LONG_CELL.search(text, start, end):
            yield from _in_line(text, start, end, headings)
        if next_end > 0 and _RULE.fullmatch(text, end + 1, next_end) and not headings:
            headings = [cell.strip(_MARKUP) for cell in text[start:end].split("|")]


def _with_plain_bars(text: str) -> str:
    """A drawn table as it would be typed. Each character keeps its place."""
    if not any(bar in text for bar in _DRAWN_BARS) or not _DRAWN_CELL.search(text):
        return text
    return _DRAWN_LINES.sub(lambda line: "|" if line[0] in _DRAWN_BARS else "-" * len(line[0]), text)


def _in_line(text: str, start: int, end: int, headings: list[str]) -> Iterator[Span]:
    start = margins.end_of_margin(text, start)
    if not (headings or _FRAME.match(text, start) or _RECORD_FIELD.fullmatch(text, start, end)):
        return
    before = ""
    for column, cell in enumerate(_CELL.finditer(text, start, end)):
        value = cell[0].strip(_MARKUP)
        if (
            len(value) >= 8
            and " " not in value
            and any(_names(name, value) for name in [before, *headings[column : column + 1]])
        ):
            first = cell.start() + cell[0].index(value)
            yield first, first + len(value)
        before = value


def _level(name: str) -> Secrecy:
    return secrecy(name) if len(name) <= _NAME_CHARS and name.count(" ") < 3 else Secrecy.NONE


def _names(name: str, value: str) -> bool:
    """A table often describes a secret and does not give it, so the value must look like one."""
    level = _level(name)
    return bool(level) and is_secret(name, min(level, Secrecy.PHRASE), value)
