"""The records of slash commands. A skill sets the model to work, while a built-in command mostly does not."""

import re
from typing import NamedTuple

from agent_history_core.sources.claude.words import without_paste_tags
from agent_history_core.sources.values import tag

LOCAL_OUTPUT = ("<local-command-stdout", "<local-command-stderr")
LOCAL_CAVEAT = ("<local-command-caveat", "Caveat: The messages below were generated")  # precedes a built-in command
# Built-in commands that take arguments. Early versions wrote no caveat before most of them.
_SETTING = re.compile(r"/(?:add-dir|cd|clear|color|compact|config|effort|export|fast|mcp|model|plugin|rename|resume)")


class SlashCommand(NamedTuple):
    """A command as the person gave it."""

    name: str
    arguments: str
    is_skill: bool  # known to be one. Otherwise, only an answer from the model shows it

    @property
    def text(self) -> str:
        return f"{self.name} {self.arguments}".strip()


def read(text: str, is_local: bool) -> SlashCommand | None:
    """The command that a text records, if it does. A skill's record mostly has its message before its name."""
    if not text.startswith(("<command-name>", "<command-message>")):
        return None
    name = "/" + (tag(text, "command-name") or tag(text, "command-message")).lstrip("/")
    arguments = without_paste_tags(tag(text, "command-args"))
    looks_like_one = text.startswith("<command-message>") or (bool(arguments) and not is_local)
    return SlashCommand(name, arguments, looks_like_one and not _SETTING.fullmatch(name))
