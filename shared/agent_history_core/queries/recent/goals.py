"""A request in a few words."""

import re

from agent_history_core.extract import failures
from agent_history_core.extract.text import gist, one_line

_CHARS_READ = 4000
_PASTED = ("---", "===", "```", "{", "$ ")
_ASKING = re.compile(r"\b(?:(?:can|could) (?:you|we)|I(?: want|['\u2019]d like| would like))\b", re.IGNORECASE)


def worded(prompt: str, limit: int) -> str:
    """Its start. Where that would not show what it asks, less of the start, and then the point."""
    if len(prompt) <= limit:
        return gist(prompt, limit)
    opening = limit // 3
    point = _point_of_paste(prompt[-_CHARS_READ:]) if prompt.startswith(_PASTED) else _late_request(prompt, limit)
    return f"{one_line(prompt, opening)} {gist(point, limit - opening)}" if point else gist(prompt, limit)


def _point_of_paste(text: str) -> str:
    """The error in a log or a document, or else the words at its end."""
    paragraphs = (paragraph for paragraph in reversed(text.split("\n\n")) if paragraph[:1].isalpha())
    return next(iter(failures.error_lines(text, failed=False)), "") or next(paragraphs, "")


def _late_request(prompt: str, limit: int) -> str:
    """In a prompt short enough to have been typed, the words from the first that ask for something."""
    asking = _ASKING.search(prompt) if len(prompt) <= _CHARS_READ // 4 else None
    return prompt[asking.start() :] if asking and asking.start() > limit * 2 // 3 else ""
