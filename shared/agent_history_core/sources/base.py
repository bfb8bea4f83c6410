"""The names under which programs subclass a source of JSON lines."""

from agent_history_core.sources.formats.files import Role
from agent_history_core.sources.formats.json_lines import JsonLinesSource as Source
from agent_history_core.sources.formats.json_lines import Parser

__all__ = ["Parser", "Role", "Source"]
