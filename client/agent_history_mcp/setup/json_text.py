"""Editing a JSON document in place, so that every character outside the edit stays as its owner wrote it.

Each function takes the text of a valid document and a path of keys and indexes into it, and returns the new text.
"""

import json
import re
from typing import Any, NamedTuple

JsonPath = tuple[str | int, ...]

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_BETWEEN_TOKENS = re.compile(r"[ \t\r\n,:]*")
_FIRST_INDENT = re.compile(r"[\r\n]([ \t]+)[^ \t\r\n]")
_LINE_END = re.compile(r"\r\n|\r|\n")
_USUAL_INDENT = "  "


class RepeatedKeyError(ValueError):
    """An object has the same key twice, so an edit could change which of them counts."""


class _Member(NamedTuple):
    """Where one member of an object or an array stands in the text."""

    key: str | int
    start: int  # of its key, if it has one
    value_start: int
    end: int


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _members(text: str, container: _Member) -> list[_Member]:
    members: list[_Member] = []
    start = _skip(_SPACE, text, container.value_start + 1)
    while start < container.end - 1:
        key, value_start = len(members), start
        if text[container.value_start] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _skip(_BETWEEN_TOKENS, text, key_end)
        _, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(key, start, value_start, end))
        start = _skip(_BETWEEN_TOKENS, text, end)
    return members


def _find(text: str, path: JsonPath) -> _Member:
    start = _skip(_SPACE, text, 0)
    member = _Member("", start, start, len(text.rstrip()))
    for key in path:
        member, *repeats = (inner for inner in _members(text, member) if inner.key == key)
        if repeats:
            raise RepeatedKeyError(key)
    return member


def _space_before(text: str, position: int) -> str:
    return text[len(text[:position].rstrip()) : position]


def _margin(text: str, position: int) -> str:
    """The indentation of the line that holds a position."""
    line = _LINE_END.split(text[:position])[-1]
    return line[: len(line) - len(line.lstrip())]


def written(text: str, path: JsonPath) -> str:
    """A value, as it stands in the text."""
    member = _find(text, path)
    return text[member.value_start : member.end]


def replace(text: str, path: JsonPath, value_text: str) -> str:
    member = _find(text, path)
    return text[: member.value_start] + value_text + text[member.end :]


def append(text: str, path: JsonPath, value: Any, key: str = "") -> str:
    """Add a last member to an array or, with a key, to an object. It is laid out like its neighbours."""
    container = _find(text, path)
    members = _members(text, container)
    indent = found[1] if (found := _FIRST_INDENT.search(text)) else _USUAL_INDENT
    if members:
        last = members[-1]
        space = _space_before(text, last.start)
        return f"{text[: last.end]},{space}{_laid_out(key, value, space, indent)}{text[last.end :]}"
    line_end = found[0] if (found := _LINE_END.search(text)) else "\n"
    closing = line_end + _margin(text, container.start)
    inside = closing + indent + _laid_out(key, value, closing + indent, indent) + closing
    return text[: container.value_start + 1] + inside + text[container.end - 1 :]


def _laid_out(key: str, value: Any, space_before: str, indent: str) -> str:
    """Over several lines, if it begins on a line of its own."""
    label = f"{json.dumps(key)}: " if key else ""
    if line_end := _LINE_END.search(space_before):
        new_line = line_end[0] + _LINE_END.split(space_before)[-1]
        return label + json.dumps(value, ensure_ascii=False, indent=indent).replace("\n", new_line)
    return label + json.dumps(value, ensure_ascii=False)


def remove(text: str, path: JsonPath) -> str:
    """Take a member out, with its comma. This undoes `append` to a container that was not empty."""
    container, member = _find(text, path[:-1]), _find(text, path)
    members = _members(text, container)
    position = members.index(member)
    if position > 0:
        return text[: members[position - 1].end] + text[member.end :]
    if len(members) > 1:
        return text[: member.start] + text[members[1].start :]
    return text[: container.value_start + 1] + text[container.end - 1 :]
