"""One package per agent: find its files and turn their lines into events."""

from agent_history_core.sources.base import Source
from agent_history_core.sources.claude import Claude
from agent_history_core.sources.codex import Codex

SOURCES: dict[str, Source] = {source.name: source for source in (Claude(), Codex())}
