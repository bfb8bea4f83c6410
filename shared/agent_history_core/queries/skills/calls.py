"""Calls of skills and of MCP tools, which are steps as commands are."""

import re

from agent_history_core.queries.skills.step_keys import SKILL, TOOL
from agent_history_core.sources.events import Kind, Message

_NAME = re.compile(r"[\w:./-]{1,120}")
_ARGUMENT_CHARS = 80


def call_key(message: Message) -> str:
    """Empty for any other message."""
    if message.kind is not Kind.TOOL:
        return ""
    if message.name.lower() == "skill":
        name = message.text.partition("\n")[0].strip().lstrip("/")
        return SKILL + name if _NAME.fullmatch(name) else ""
    return TOOL + message.name if message.name.startswith("mcp__") and _NAME.fullmatch(message.name) else ""


def arguments_of(call: Message) -> str:
    """Its input without a skill's name, if that is short. The names of the parameters are not stored."""
    given = call.text.partition("\n")[2] if call_key(call).startswith(SKILL) else call.text
    return ", ".join(given.strip().split("\n")) if len(given) <= _ARGUMENT_CHARS else ""
