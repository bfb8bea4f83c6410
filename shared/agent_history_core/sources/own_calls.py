"""Recognising this product's own calls, whose results would otherwise be indexed as history."""

import re

from agent_history_core.declaration import declarations
from agent_history_core.sources.events import REFUSED_COMMAND, Kind, Message

TOOLS = frozenset(declared.tool for declared in declarations().values() if declared.tool)
_COMMANDS = [declared.command for declared in declarations().values() if not declared.output_is_history]

_COMMAND_START = r"(?:^|[;&|(\n])\s{0,9}"
_ASSIGNMENTS = r"(?:\w{1,60}=\S{0,300}\s+){0,9}"
_LAUNCHERS = r"(?:(?:\S{0,300}python[\d.]{0,5}(?:\.exe)?|py|uv\ run|uvx|env|timeout\ \d{1,9})\s+){0,3}"
_FOLDER = r"""(?:["'][^"'\n]{0,300}[/\\]|["']?(?:[^\s"']{0,300}[/\\])?)"""
_CLI = rf"""agent-history(?:\.exe)?["']?\s+(?:{"|".join(map(re.escape, _COMMANDS))})\b"""
_SKILL_SCRIPT = r"search_history\.py"
_OWN_COMMAND = re.compile(f"{_COMMAND_START}{_ASSIGNMENTS}{_LAUNCHERS}{_FOLDER}(?:{_CLI}|{_SKILL_SCRIPT})")

_OUR_SERVER = re.compile(r"(?i)agent[-_ ]?history")
# Many servers have a tool of one word, or one for their own kind of session.
_COMMON_TOOL = re.compile(f"(?:{'|'.join(tool for tool in sorted(TOOLS) if '_' not in tool or 'session' in tool)})$")
# The time in the line below a session's title, or that there is no session.
_OUR_RESULT = re.compile(r"(?:·|\\u00b7) (?:\d{4}-\d\d-\d\d \d\d:\d\dZ|undated)|\bNo sessions\.|no session has the id")
_TEXT_BLOCK = re.compile(r'"text",\s{0,99}"text":\s?"')  # some agents record a result with its envelope


def is_own_tool(name: str) -> bool:
    """Whether `mcp__SERVER__TOOL` may be ours. Our server can be registered under any name."""
    return name.startswith("mcp__") and name.rpartition("__")[2] in TOOLS


def lookup(name: str, arguments: str, call: str) -> Message:
    """A call to a tool that is named like one of ours. Unless its server is too, it keeps its name, and is in doubt."""
    return Message(Kind.LOOKUP, arguments, call=call, name="" if _OUR_SERVER.search(name) else name)


def is_anothers(call: Message, result: str) -> bool:
    """Whether a lookup's result shows that another server gave it. Ours are laid out alike, and are never JSON."""
    if not call.name or not result.strip() or _OUR_RESULT.search(result):
        return False
    if "history" not in call.name.lower() and _COMMON_TOOL.search(call.name):
        return True
    text_block = _TEXT_BLOCK.search(result, 0, 200)
    return result[text_block.end() if text_block else 0 :].lstrip().startswith(("{", "["))


def is_own_command(command: str) -> bool:
    may_be = "agent-history" in command or "search_history.py" in command
    return may_be and bool(_OWN_COMMAND.search(command[:4000]))


def command_message(command: str, call: str, was_refused: bool = False) -> Message:
    """A command line: a lookup if it runs this product. One that the person refused never ran, so it is no command."""
    if is_own_command(command):
        return Message(Kind.LOOKUP, command, call=call)
    if was_refused:
        return Message(Kind.TOOL, command, call=call, name=REFUSED_COMMAND)
    return Message(Kind.COMMAND, command, call=call)


def tool_message(name: str, arguments: str, call: str, kind: Kind = Kind.TOOL, path: str = "") -> Message:
    """A tool's call: a lookup if the tool may be one of this product's."""
    if is_own_tool(name):
        return lookup(name, arguments, call)
    return Message(kind, arguments, call=call, name=name, path=path)
