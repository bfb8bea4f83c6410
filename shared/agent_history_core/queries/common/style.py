"""How text is laid out: compact for an agent or a pipe, wrapped and coloured on a terminal."""

import os
import re
import time
import unicodedata
from datetime import UTC, datetime
from typing import NamedTuple

from agent_history_core.queries.common.types import WITHDRAWN, Answer, Place, Session

_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36", "match": "1;33"}
_LABEL_WIDTH = 14
AGES = (
    (86400 * 365, "year"),
    (86400 * 30, "month"),
    (86400 * 7, "week"),
    (86400, "day"),
    (3600, "hour"),
    (60, "minute"),
)


class Printout(NamedTuple):
    """What a command prints."""

    text: str
    remarks: str = ""  # for standard error


def cells(text: str) -> int:
    """The columns that a text takes on a terminal."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in ("W", "F") else 1 for character in text)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(0, limit - 1)].rstrip() + "…"


def code(text: str) -> str:
    """Markdown that shows one line as it is: between more backticks than it holds in a row."""
    marks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{marks} {text} {marks}" if "`" in text else f"{marks}{text}{marks}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(number: int) -> str:
    return f"{number / 1e6:,.1f} MB" if number >= 100_000 else f"{number:,} bytes"


def more_with_a_higher_limit(sections: list[list[str]], total: int) -> str:
    """The footer of a result that has no further pages; empty if all of it is shown."""
    return f"{len(sections)} of {total}. For more, raise the limit." if total > len(sections) else ""


def wrap(text: str, width: int) -> list[str]:
    """Like textwrap, but it counts a wide character as two cells and costs nothing to import."""
    lines = []
    line, used = "", 0
    for word in re.findall(r"\s*\S+", text):  # each with the space before it
        if line and used + cells(word) > width and cells(word.lstrip()) <= width:
            lines.append(line)
            line, used = "", 0
            word = word.lstrip()
        fits = used + cells(word) <= width
        pieces = [word] if fits else list(word)  # a word longer than a line is broken anywhere
        for piece in pieces:
            piece_width = cells(piece)
            if used + piece_width > width:
                lines.append(line)
                line, used = "", 0
            line += piece
            used += piece_width
    return [*lines, line]


class Style:
    """The layout for one reader: an agent, a pipe, or a terminal with its width and colours."""

    def __init__(self, width: int = 0, colour: bool = False, agent: bool = False) -> None:
        """`width` is a terminal's; without one, nothing is wrapped and dates are absolute."""
        self.agent, self.width, self.colour = agent, width, colour

    def paint(self, text: str, look: str) -> str:
        return f"\x1b[{_CODES[look]}m{text}\x1b[0m" if self.colour and text else text

    def lines(self, text: str, indent: str = "", look: str = "") -> list[str]:
        """A text's lines, each after `indent`."""
        lines = text.split("\n")
        if self.width:
            room = max(20, self.width - cells(indent) - 1)
            lines = [wrapped for line in lines for wrapped in wrap(line.expandtabs(4), room)]
        if look:
            lines = [self.paint(line, look) for line in lines]
        return [self.paint(indent, "dim") + line for line in lines]

    def field(self, label: str, text: str, matches: list[str] | None = None, look: str = "") -> list[str]:
        """A labelled value, or nothing if it is empty."""
        if not text:
            return []
        if not self.width:
            indent = "" if self.agent else "   "
            return [f"{indent}{label}: {text}"]
        room = max(20, self.width - _LABEL_WIDTH - 4)
        lines = [wrapped for line in text.split("\n") for wrapped in wrap(line, room)]
        if matches and self.colour:
            lines = self._highlighted(lines, matches)
        if look:
            lines = [self.paint(line, look) for line in lines]
        first, *rest = lines
        label_column = self.paint(f"{label}:".ljust(_LABEL_WIDTH), "dim")
        empty_column = " " * _LABEL_WIDTH
        if len(label) + 2 > _LABEL_WIDTH:  # it gets a line of its own
            first, rest = "", lines
        return [f"   {label_column}{first}", *(f"   {empty_column}{line}" for line in rest)]

    def _highlighted(self, lines: list[str], matches: list[str]) -> list[str]:
        longest_first = sorted(matches, key=len, reverse=True)
        pattern = re.compile("|".join(map(re.escape, longest_first)))
        return [pattern.sub(lambda found: self.paint(found[0], "match"), line) for line in lines]

    def joined(self, items: list[str], separator: str = " ; ") -> str:
        return ("\n" if self.width else separator).join(items)

    def date(self, iso: str | None) -> str:
        if not iso:
            return "undated"
        moment = datetime.fromisoformat(iso)
        age = time.time() - moment.timestamp()
        if not self.width or age < -60:
            return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%MZ")
        for seconds, unit in AGES:
            if age >= seconds:
                return count(int(age // seconds), unit) + " ago"
        return "just now"

    def path(self, path: str) -> str:
        home = os.path.expanduser("~")
        if self.width and (path + os.sep).startswith(home + os.sep):
            return "~" + path.removeprefix(home)
        return path

    def heading(self, number: int | None, session: Session, *extras: str) -> list[str]:
        """A session's title, and below it where and when it was."""
        title = clip(session.title, 100)
        if number:
            title = f"{number}. {title}"
        where, when = clip(session.session_id, 80), session.updated
        if isinstance(session, Place):
            when = session.time
            where += f" turn {session.turn}"
            if session.agent_id:
                where += f" agent_id {clip(session.agent_id, 40)}"
        facts = [session.source, clip(self.path(session.project), 120), self.date(when)]
        if session.archived:
            facts.append("archived")
        if isinstance(session, Place) and session.withdrawn:
            facts.append(WITHDRAWN)
        details = " · ".join(filter(None, [*facts, *extras]))
        if self.agent:
            return [title, f"{where} · {details}"]
        return [*self.lines(title, look="bold"), *self.lines(where, "   ", "cyan"), *self.lines(details, "   ", "dim")]

    def more(self, **arguments: object) -> str:
        """Arguments as this reader would write them."""
        if self.agent:
            return " ".join(f"{name}={value}" for name, value in arguments.items())
        return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in arguments.items())

    def page(self, result: Answer, sections: list[list[str]], empty: str = "", footer: str = "") -> str:
        """The state of the index, any notes, the sections, and how to get more."""
        top = [line for note in notes_of(result) for line in self.lines(note, look="yellow")]
        body = sections or [self.lines(empty)]
        bottom = self.lines(footer, look="dim") if footer and sections else []
        return "\n\n".join("\n".join(lines) for lines in [top, *body, bottom] if any(lines))


def notes_of(result: Answer) -> list[str]:
    """A result's notes, after any warning about the index."""
    index = result.index
    warnings = []
    if index.stale:
        warnings.append(f"Index is stale, so the latest turns may be missing: {index.reason}.")
    if index.partial:
        progress = f"{index.files_done} of {index.files_total} files"
        warnings.append(f"Index is partial: {progress}. Ask again soon for the rest.")
    return [*warnings, *result.notes]
