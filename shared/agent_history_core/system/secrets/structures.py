"""Secrets in JSON values, where a name and its value are apart."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from agent_history_core.system.secrets import MARK
from agent_history_core.system.secrets.names import Secrecy, has_stem, level_within, secrecy
from agent_history_core.system.secrets.shapes import words
from agent_history_core.system.secrets.verdicts import start_of_secret

_NAME_CHARS = 100
# In `{"name": "DB_PASSWORD", "value": ...}`, the last words of the field that names and of the field that is named.
_LABELS = ("name", "key", "header", "label", "field", "variable", "var", "id", "selector", "element", "type", "path")
_CONTENTS = ("value", "values", "val", "text", "default", "data", "string")
_Named = tuple[str, Secrecy, Any]  # a value with the name that it goes by


def strings(value: Any) -> Iterator[str]:
    """The strings inside a value, in order, with the mark in the place of each that its name shows to be a secret."""
    stack: list[_Named] = [("", Secrecy.NONE, value)]
    while stack:
        name, level, item = stack.pop()
        if isinstance(item, dict):
            stack.extend(reversed(list(_fields(name, level, item))))
        elif isinstance(item, list):
            stack.extend(reversed(list(_elements(name, level, item))))
        elif isinstance(item, str) and item:
            start = start_of_secret(name, level, item)
            yield item if start is None else item[:start] + MARK


def _level(name: Any) -> Secrecy:
    return secrecy(name) if isinstance(name, str) and len(name) <= _NAME_CHARS else Secrecy.NONE


def _last_word(name: str) -> str:
    return _last_word_of_short(name[-_NAME_CHARS:])


@lru_cache(maxsize=256)
def _last_word_of_short(name: str) -> str:
    return "".join(words(name)[-1:])


def _fields(outer: str, outer_level: Secrecy, fields: dict[str, Any]) -> Iterator[_Named]:
    """A field goes by its own name, by a label beside it, or by the name of the object, whichever is surest."""
    labels = [(_label_level(text), text) for name, text in fields.items() if _is_label(name, text)]
    label_level, label = max([(outer_level, outer), *labels])
    for name, item in fields.items():
        level = _level(name)
        if label_level > level and _last_word(name) in _CONTENTS:
            yield label, label_level, item
        elif (inherited := level_within(name, outer_level)) > level:
            yield outer, inherited, item
        else:
            yield name, level, item


def _is_label(name: str, text: Any) -> bool:
    return isinstance(text, str) and len(text) <= _NAME_CHARS and _last_word(name) in _LABELS


def _label_level(label: str) -> Secrecy:
    """A label may name the box that a secret is typed into: `Password field`, `input[type=password]`."""
    if not has_stem(label):
        return Secrecy.NONE
    subject = [word for word in words(label) if word not in ("field", "input", "box", "textbox", "text")]
    return max(secrecy(label), secrecy(" ".join(subject)))


def _elements(outer: str, outer_level: Secrecy, elements: list[Any]) -> Iterator[_Named]:
    """An element goes by the list's name, or by the one before it: `["--token", ...]`, `["X-Api-Key", ...]`."""
    before: Any = None
    for item in elements:
        level = _level(before) if isinstance(before, str) and " " not in before and "=" not in before else Secrecy.NONE
        if level and isinstance(item, str) and not (item.startswith("-") and item.islower()):
            is_sure = before.startswith("-") or (len(elements) == 2 and not _level(item))
            yield before, level if is_sure else min(level, Secrecy.PHRASE), item
        else:
            yield outer, outer_level, item
        before = item
