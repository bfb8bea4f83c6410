"""A chat is `{"folder": ..., "entries": [{"at": ..., "by": "me" or "jotter", "text": ...}]}`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent_history_core.sources.jotter import SPEC

from agent_history_core.sources.events import Event, Kind, Message
from agent_history_core.sources.formats.files import Role
from agent_history_core.sources.formats.json_document import JsonDocumentSource
from agent_history_core.sources.interface import RestartingReading, Transcript
from agent_history_core.sources.values import mapping, milliseconds, sequence, string

_KINDS = {"me": Kind.PROMPT, "jotter": Kind.ANSWER}


class Jotter(JsonDocumentSource):
    """Each JSON file in its folder of chats."""

    name = SPEC.name
    version = 1

    def role(self, folder: str, name: str) -> Role | None:
        return Role.TRANSCRIPT if name.endswith(".json") else None

    def parse(self, transcript: Transcript, document: Any, reading: RestartingReading) -> Iterator[Event]:
        chat, facts = mapping(document), reading.facts
        facts.session, facts.cwd = Path(transcript.path).stem, string(chat.get("folder"))
        for entry in map(mapping, sequence(chat.get("entries"))):
            facts.time = milliseconds(entry.get("at")) or facts.time
            if kind := _KINDS.get(string(entry.get("by"))):
                yield Message(kind, string(entry.get("text")))
            else:
                facts.unknown += 1
