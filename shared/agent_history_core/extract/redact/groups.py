"""Several values under one name: the lines of a block, or the strings in brackets."""

import re

from agent_history_core.extract.redact.scanning import NEWLINE, Span, line_before
from agent_history_core.extract.redact.values import QUOTE, Name, secrets_at, string_at
from agent_history_core.system.secrets.names import Secrecy, level_within
from agent_history_core.system.secrets.patterns import lazy
from agent_history_core.system.secrets.verdicts import is_secret

# The end of a name's line, with what begins a YAML block scalar or a here-document.
BLOCK = lazy(rf"""(?:(?P<scalar>[|>][+-]?\d?)|<<[-~]?['"]?(?P<last>[A-Z]{{1,9}})['"]?)? {{0,9}}(?={NEWLINE})""")
_LINE = lazy(
    rf"{NEWLINE}(?: {{0,9}}\d{{1,9}}[→\t:])?"  # with a line number
    rf"(?P<margin>[+-]?[ \t]{{0,200}}+)(?P<item>- )?(?P<text>(?:(?!{NEWLINE}).)++)"
)
# A list's or an object's bracket, calls that only wrap a string (`SecretStr(`, `[]byte(`), or a YAML tag or anchor.
_OPENING = lazy(rf"(?:(?:new )?[\w.:\[\]]{{0,40}}\(|[\[{{]|!!\w{{1,9}} |&\w{{1,40}} ){{1,3}}(?:\s|{NEWLINE}){{0,80}}+")
_BETWEEN_ITEMS = lazy(rf"(?:[\s,+:]|{NEWLINE}){{1,80}}+")
_FIELD = lazy(r"([\w.-]{1,60}+): ++")
_MOST_HARMLESS = 8  # values that are no secrets, after which the rest is not read


def in_brackets(text: str, start: int, name: Name) -> list[Span]:
    """The secrets among the first strings of a list, an object or a call's arguments."""
    spans: list[Span] = []
    name = name.by_look_alone()
    level, harmless = name.level, 0
    before = _OPENING.match(text, start)
    while before and harmless < _MOST_HARMLESS and (quote := QUOTE.match(text, before.end())):
        (first, last), end = string_at(text, quote)
        before = _BETWEEN_ITEMS.match(text, end)
        if before and ":" in before[0]:
            level, found = level_within(text[first:last], name.level), []
        else:
            found = secrets_at(text, quote.start(), name.at_most(level))
        spans += found
        harmless += not found
    return spans


def in_block(text: str, opening: re.Match[str], name: Name) -> list[Span]:
    """The secrets in the lines below a name: a text, a list, or a value that did not fit on the name's line."""
    spans: list[Span] = []
    before = line_before(text, name.start).rstrip("\"'")
    depth = len(before) - len(before.rstrip(" +-"))
    position, harmless = opening.end(), 0
    while harmless < _MOST_HARMLESS and (line := _LINE.match(text, position)) and line["text"] != opening["last"]:
        position = line.end()
        is_inside = len(line["margin"]) + bool(line["item"]) > depth
        if opening["last"] or (opening["scalar"] and is_inside):
            found = [line.span("text")] if is_secret(name.text, name.level, line["text"]) else []
        elif is_inside and (field := _FIELD.match(text, line.start("text"))):
            level = min(level_within(field[1], name.level), Secrecy.FAINT)
            found = secrets_at(text, field.end(), Name("", level, field.start()), ": ")
        elif opening["scalar"] or " " in line["text"].strip() or line["text"].endswith(":"):
            break
        else:
            found = secrets_at(
                text, line.start("text"), name.at_most(Secrecy.PHRASE if is_inside else Secrecy.FAINT), " "
            )
            if not line["item"]:
                return spans + found
        spans += found
        harmless += not found
    return spans
