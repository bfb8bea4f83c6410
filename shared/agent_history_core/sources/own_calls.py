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


def is_ours(server: str, tool: str) -> bool:
    """Our server may be registered under any name. But other servers too have tools of one word, such as `blame`."""
    return tool in TOOLS and ("_" in tool or "history" in server.lower())


def is_own_tool(name: str) -> bool:
    """True for our tools as `mcp__SERVER__TOOL`."""
    server, _, tool = name.rpartition("__")
    return name.startswith("mcp__") and is_ours(server, tool)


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
    """A tool's call: a lookup if the tool is one of this product's."""
    if is_own_tool(name):
        return Message(Kind.LOOKUP, arguments, call=call)
    return Message(kind, arguments, call=call, name=name, path=path)
