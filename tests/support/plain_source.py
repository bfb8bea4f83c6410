"""An agent whose lines are events as they stand. It is written, and added at run time, as programs for 0.1.0 do."""

import json
from contextlib import contextmanager
from pathlib import Path

from agent_history_core import locations
from agent_history_core.sources import SOURCES
from agent_history_core.sources.base import Parser, Role, Source
from agent_history_core.sources.events import Kind, Message, Outcome
from support.transcripts import START, JsonLines


class PlainParser(Parser):
    def decode(self, line):
        return json.loads(line)

    def events(self, record):
        self.facts.session, self.facts.time = Path(self.path).stem, record.pop("time")
        for name, value in record.pop("facts", {}).items():
            setattr(self.facts, name, value)
        if "kind" in record:
            yield Message(Kind[record.pop("kind")], **record)
        elif record:
            yield Outcome(**record)

    def origin(self, message, turn):
        return f"{self.facts.session} {turn}"

    def state(self):
        return b""


class PlainSource(Source):
    name = "plain"
    resume = "plain --open"
    parser = PlainParser

    def role(self, folder, name):
        return Role.TRANSCRIPT if name.endswith(".jsonl") else None


@contextmanager
def registered():
    SOURCES["plain"], locations.AGENTS["plain"] = PlainSource(), (("PLAIN_HOME",), "~/.plain", ("logs",))
    try:
        yield
    finally:
        del SOURCES["plain"], locations.AGENTS["plain"]


class Plain(JsonLines):
    def __init__(self, home, session_id, cwd="/work/shop", start=START):
        super().__init__(Path(home, "logs", f"{session_id}.jsonl"), session_id, cwd, start)
        self.event(facts={"cwd": cwd, "branch": "main"})

    def event(self, **fields):
        return self.raw({"time": self.tick_milliseconds(), **fields})

    def prompt(self, text):
        return self.event(kind="PROMPT", text=text)

    def answer(self, text):
        return self.event(kind="ANSWER", text=text)

    def run(self, command, output="", code=0):
        self.event(kind="COMMAND", text=command, call=(call := self.key()))
        return self.event(call=call, output=output, exit_code=code, failed=bool(code))

    def edit(self, path, old, new):
        return self.event(
            kind="EDIT", text=f"-{old}\n+{new}", call=self.key(), name="update", path=f"{self.cwd}/{path}"
        )

    def title(self, text):
        return self.event(facts={"auto_title": text})
