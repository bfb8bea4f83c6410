"""Reading the JavaScript of an `exec` call for the commands, the patches, the poll and the plan that it spells out."""

import json
import re
from typing import Any

from agent_history_core.sources.values import string

# A string in any of the three kinds of quotes.
_LITERAL = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_COMMAND = re.compile(
    # a call up to its command, as in `tools.exec_command({cmd: `
    r"""tools\.(?:exec_command|shell_command)\(\s{0,99}\{(?P<before>[^{}]{0,300}?)"""
    rf"""\b(?:cmd|command)["']?\s{{0,9}}:\s{{0,99}}(?P<command>{_LITERAL})"""
)
# What follows up to the end of the object, or of the list, that one is in.
_REST_OF_OBJECT = re.compile(rf"""(?:[^}}"'`]++|{_LITERAL})*+""")
_REST_OF_LIST = re.compile(rf"""(?:[^\]"'`]++|{_LITERAL})*+""")
# A property whose value is a string; or else a string alone, so that nothing inside one is taken for a property.
_PROPERTY = re.compile(rf"""["']?\b(\w{{1,40}})["']?\s{{0,9}}:\s{{0,99}}({_LITERAL})|{_LITERAL}""")
_POLL = re.compile(r"""tools\.write_stdin\(\s{0,99}\{[^{}]{0,300}?\bsession_id["']?\s{0,9}:\s{0,9}(\d{1,10})""")
_PLAN = re.compile(r"""\bplan["']?\s{0,9}[:=]\s{0,99}\[""")
_PATCH_START = re.compile(r"""["'`](?:\s|\\n){0,9}\*\*\* Begin Patch""")
_PATCH_PIECE = re.compile(rf"""[\s,+]*+({_LITERAL})""")  # a patch may be a sum of strings, or a list of its lines
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t"}  # any other character after a backslash stands for itself
_ARGUMENT_CHARS = 2000  # how far after a command its other arguments are looked for
_PLAN_CHARS = 10_000


def commands(script: str) -> list[dict[str, Any]]:
    """The arguments of each command, as a direct call would have them. Only strings are read."""
    found = []
    for call in _COMMAND.finditer(script):
        after = _REST_OF_OBJECT.match(script, call.end(), call.end() + _ARGUMENT_CHARS)
        arguments = dict(_properties(call["before"]) + _properties(after[0] if after else ""))
        found.append(arguments | {"cmd": _unquote(call["command"])})
    return found


def patches(script: str) -> list[str]:
    """The patches that the script gives to `apply_patch`: as a tool, or as a command."""
    if "apply_patch" not in script:
        return []
    found = [given["cmd"] for given in commands(script) if given["cmd"].startswith("apply_patch")]
    position = 0
    while start := _PATCH_START.search(script, position):
        patch, end = _joined_strings(script, start.start())
        found.append(patch)
        position = max(end, start.end())
    return found


def _joined_strings(script: str, position: int) -> tuple[str, int]:
    """The text of the strings from a patch's start to its end, and where they end."""
    pieces: list[str] = []
    is_raw = script.endswith("String.raw", 0, position)
    while piece := _PATCH_PIECE.match(script, position):
        is_next_line = bool(pieces) and "," in script[position : piece.start(1)]
        pieces.append("\n" * is_next_line + (piece[1][1:-1] if is_raw else _unquote(piece[1])))
        position = piece.end()
        if "*** End Patch" in pieces[-1]:
            break
    return "".join(pieces), position


def polled_process(script: str) -> str:
    """The id of the running command that the script asks about, if that is all that it does."""
    found = _POLL.search(script) if script.count("tools.") == 1 else None
    return found[1] if found else ""


def plan_steps(script: str) -> list[dict[str, str]] | None:
    """The list that the script gives to `update_plan`, as a direct call would have it."""
    opening = _PLAN.search(script) if "tools.update_plan" in script else None
    items = _REST_OF_LIST.match(script, opening.end(), opening.end() + _PLAN_CHARS) if opening else None
    properties = _properties(items[0]) if items else []
    texts = [value for name, value in properties if name == "step"]
    states = [value for name, value in properties if name == "status"]
    if not texts or len(texts) != len(states):
        return None
    return [{"step": text, "status": state} for text, state in zip(texts, states, strict=True)]


def _properties(code: str) -> list[tuple[str, str]]:
    return [(name, _unquote(literal)) for name, literal in _PROPERTY.findall(code) if name]


def _unquote(literal: str) -> str:
    try:
        return string(json.loads(literal, strict=False))
    except ValueError:
        return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), literal[1:-1])
