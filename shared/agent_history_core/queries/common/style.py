"""How text is laid out: compact for an agent or a pipe, wrapped and coloured on a terminal."""

import os
import re
import time
import unicodedata
from datetime import UTC, datetime

from agent_history_core.queries.common.types import Answer, Place, Session

_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36", "match": "1;33"}
_LABEL = 14
_AGES = (
    (86400 * 365, "year"),
    (86400 * 30, "month"),
    (86400 * 7, "week"),
    (86400, "day"),
    (3600, "hour"),
    (60, "minute"),
)


def cells(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(0, limit - 1)].rstrip() + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(number: int) -> str:
    return f"{number / 1e6:,.1f} MB" if number >= 100_000 else f"{number:,} bytes"


def more_with_a_higher_limit(sections: list[list[str]], total: int) -> str:
    """The footer of a result that has no further pages; empty if all of it is shown."""
    return f"{len(sections)} of {total}. For more, raise the limit." if total > len(sections) else ""


def wrap(text: str, width: int) -> list[str]:
    """Like textwrap, but it counts a wide character as two cells and costs nothing to import."""
    lines, line, used = [], "", 0
    for word in re.findall(r"\s*\S+", text):
        size = cells(word)
        if used + size > width and line and cells(word.lstrip()) <= width:
            lines.append(line)
            line, used, word, size = "", 0, word.lstrip(), cells(word.lstrip())
        for piece in [word] if used + size <= width else word:
            if used + cells(piece) > width:
                lines.append(line)
                line, used = "", 0
            line, used = line + piece, used + cells(piece)
    return [*lines, line]


class Style:
    def __init__(self, width: int = 0, colour: bool = False, agent: bool = False) -> None:
        """`width` is a terminal's; without one, nothing is wrapped and dates are absolute."""
        self.agent, self.width, self.colour = agent, width, colour

    def paint(self, text: str, look: str) -> str:
        return f"\x1b[{_CODES[look]}m{text}\x1b[0m" if self.colour and text else text

    def lines(self, text: str, indent: str = "", look: str = "") -> list[str]:
        parts = text.split("\n")
        if self.width:
            parts = [
                line for part in parts for line in wrap(part.expandtabs(4), max(20, self.width - cells(indent) - 1))
            ]
        return [self.paint(indent, "dim") + (self.paint(part, look) if look else part) for part in parts]

    def field(self, label: str, text: str, matches: list[str] | None = None, look: str = "") -> list[str]:
        """A labelled value, or nothing if it is empty."""
        if not text:
            return []
        if not self.width:
            return [f"{'' if self.agent else '   '}{label}: {text}"]
        lines = [line for part in text.split("\n") for line in wrap(part, max(20, self.width - _LABEL - 4))]
        if matches and self.colour:
            pattern = re.compile("|".join(map(re.escape, sorted(matches, key=len, reverse=True))))
            lines = [pattern.sub(lambda found: self.paint(found[0], "match"), line) for line in lines]
        labels = [self.paint(f"{label}:".ljust(_LABEL), "dim"), *[" " * _LABEL] * len(lines)]
        return [
            f"   {first}{self.paint(line, look) if look else line}" for first, line in zip(labels, lines, strict=False)
        ]

    def joined(self, items: list[str], separator: str = " ; ") -> str:
        return ("\n" if self.width else separator).join(items)

    def date(self, iso: str | None) -> str:
        if not iso:
            return "undated"
        moment = datetime.fromisoformat(iso)
        age = time.time() - moment.timestamp()
        if not self.width or age < -60:
            return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%MZ")
        return next((count(int(age // span), unit) + " ago" for span, unit in _AGES if age >= span), "just now")

    def path(self, path: str) -> str:
        home = os.path.expanduser("~")
        return "~" + path[len(home) :] if self.width and (path + os.sep).startswith(home + os.sep) else path

    def heading(self, number: int | None, session: Session, *extras: str) -> list[str]:
        """A session's title, and below it where and when it was."""
        place = session if isinstance(session, Place) else None
        facts = [
            session.source,
            clip(self.path(session.project), 120),
            self.date(place.time if place else session.updated),
        ]
        where = clip(session.session_id, 80) + (f" turn {place.turn}" if place else "")
        where += f" agent_id {clip(place.agent_id, 40)}" if place and place.agent_id else ""
        details = " · ".join(filter(None, [*facts, "archived" * session.archived, *extras]))
        title = f"{number}. " * bool(number) + clip(session.title, 100)
        if self.agent:
            return [title, f"{where} · {details}"]
        return [*self.lines(title, look="bold"), *self.lines(where, "   ", "cyan"), *self.lines(details, "   ", "dim")]

    def more(self, **arguments: object) -> str:
        """Arguments as this reader would write them."""
        form = "{}={}" if self.agent else "--{} {}"
        return " ".join(
            form.format(name if self.agent else name.replace("_", "-"), value) for name, value in arguments.items()
        )

    def page(self, result: Answer, sections: list[list[str]], empty: str = "", footer: str = "") -> str:
        """The state of the index, any notes, the sections, and how to get more."""
        index, notes = result.index, list(result.notes)
        if index.partial:
            notes.insert(
                0, f"Index is partial: {index.files_done} of {index.files_total} files. Ask again soon for the rest."
            )
        if index.stale:
            notes.insert(0, f"Index is stale, so the latest turns may be missing: {index.reason}.")
        top = [line for note in notes for line in self.lines(note, look="yellow")]
        bottom = self.lines(footer, look="dim") if footer and sections else []
        return "\n\n".join(
            "\n".join(lines) for lines in [top, *(sections or [self.lines(empty)]), bottom] if any(lines)
        )
