"""The calls that are steps as commands are: of skills, of MCP tools, to read a file, and to make a to-do list."""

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


def read_a_file(message: Message) -> bool:
    return message.kind is Kind.TOOL and message.name.lower() == "read" and bool(message.path) and not message.failed


def lists_to_dos(message: Message) -> bool:
    return bool(message.plan and any(step.text for step in message.plan.steps))


def arguments_of(call: Message) -> str:
    """Its input without a skill's name, if that is short. The names of the parameters are not stored."""
    given = call.text.partition("\n")[2] if call_key(call).startswith(SKILL) else call.text
    return ", ".join(given.strip().split("\n")) if len(given) <= _ARGUMENT_CHARS else ""
