"""Reading loosely typed JSON values: a wrong type gives an empty value, never an exception."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from agent_history_core.system import limits
from agent_history_core.system.secrets import structures

_LATEST = 253_370_764_800_000  # the year 9999, in milliseconds
_LENIENT = json.JSONDecoder(strict=False)
_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,10})(?:\.0+)?")
_YEAR_FIRST = re.compile(r"^(\d{4})[/.](\d\d)[/.](\d\d)")  # 2026/03/14 or 2026.03.14


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def first_string(values: dict[str, Any], keys: Iterable[str]) -> str:
    """The text under the first of the keys that has any."""
    return next(filter(None, (string(values.get(key)) for key in keys)), "")


def json_object(text: Any) -> dict[str, Any]:
    """An object, given as itself or as JSON in a string."""
    if not isinstance(text, str):
        return mapping(text)
    try:
        return mapping(_LENIENT.decode(text)) if text.lstrip()[:1] == "{" else {}
    except (ValueError, RecursionError):
        return {}


def exit_code(value: Any) -> int | None:
    """A whole number, given as a number or as a string. A boolean is none."""
    if type(value) not in (int, float, str):
        return None
    found = _WHOLE_NUMBER.fullmatch(str(value))
    return int(found[1]) if found else None


def text_of(content: Any) -> str:
    """The text of a string, or of a list of blocks. Images have none."""
    if isinstance(content, str):
        return content
    texts = [string(mapping(block).get("text")) for block in sequence(content)]
    return "\n".join(filter(None, texts))


def flatten(value: Any) -> str:
    """The strings inside a tool's input, one a line. The names are dropped, so those that name a secret act here."""
    return "\n".join(structures.strings(value))


def tag(text: str, name: str) -> str:
    """The text between <name> and </name>."""
    _, _, after_opening = text.partition(f"<{name}>")
    inside, _, _ = after_opening.partition(f"</{name}>")
    return inside.strip()


def without_tag(text: str, name: str) -> str:
    """The text without any <name>...</name> section. An unclosed tag is ordinary text."""
    opening, closing = f"<{name}>", f"</{name}>"
    kept = []
    position = 0
    while (start := text.find(opening, position)) >= 0:
        end = text.find(closing, start)
        if end < 0:
            break
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join([*kept, text[position:]]) if kept else text


def diff(old: str, new: str) -> str:
    """A replacement as removed and added lines, without the lines that both begin or end with."""
    before = old[: limits.MESSAGE_CHARS].splitlines()
    after = new[: limits.MESSAGE_CHARS].splitlines()
    shortest = min(len(before), len(after))
    same_at_start = 0
    while same_at_start < shortest and before[same_at_start] == after[same_at_start]:
        same_at_start += 1
    same_at_end = 0
    while same_at_end < shortest - same_at_start and before[-1 - same_at_end] == after[-1 - same_at_end]:
        same_at_end += 1
    lines = [" " + before[same_at_start - 1]] if same_at_start else []  # one line of context
    lines += ["-" + line for line in before[same_at_start : len(before) - same_at_end]]
    lines += ["+" + line for line in after[same_at_start : len(after) - same_at_end]]
    return "\n".join(lines)


def milliseconds(value: Any) -> int:
    """A time as ISO 8601, RFC 2822 or epoch seconds or milliseconds; 0 if it is none. No zone means UTC."""
    try:
        seconds = _seconds(value) if isinstance(value, str) else _from_epoch(value)
        number = seconds * 1000
        return round(number) if 0 < number < _LATEST else 0
    except (ValueError, TypeError, OverflowError):
        return 0


def _from_epoch(number: float) -> float:
    """Seconds since the epoch. A number too large to be seconds is taken as milliseconds."""
    return number / 1000 if number > 1e11 else float(number)


def _seconds(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        text = text.strip()
        if text.replace(".", "", 1).isdigit():
            return _from_epoch(float(text))
        try:
            moment = datetime.fromisoformat(_YEAR_FIRST.sub(r"\1-\2-\3", text.upper()).replace(" UTC", "Z"))
        except ValueError:
            from email.utils import parsedate_to_datetime

            moment = parsedate_to_datetime(text)
    if not moment.tzinfo:
        moment = moment.replace(tzinfo=UTC)
    return moment.timestamp()


def blocks_of(message: dict[str, Any]) -> list[dict[str, Any]]:
    """A model's message as blocks, also where its content is a plain string."""
    content = message.get("content")
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(map(mapping, sequence(content)))
