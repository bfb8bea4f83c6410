"""Codex's three generations of records, as events."""

import os
import re
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from agent_history_core.sources.base import Parser
from agent_history_core.sources.codex import calls, records, words
from agent_history_core.sources.codex.records import Decoded, Envelope, Payload
from agent_history_core.sources.codex.tools import Tools
from agent_history_core.sources.events import Event, Facts, Kind, Message, Outcome, digest
from agent_history_core.sources.own_calls import command_message
from agent_history_core.sources.values import (
    flatten,
    json_object,
    mapping,
    milliseconds,
    sequence,
    string,
    tag,
    text_of,
)

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class _State(Struct):
    tools: Tools = msgspec.field(default_factory=Tools)
    thread: str = ""
    family: str = ""  # the thread that a fork's copied lines began in
    turn: str = ""
    cwd: str = ""
    own_from: int = 0  # a paginated subagent's first ordinal
    inherited: bool = False  # a legacy subagent is still repeating its parent
    reviewer: bool = False  # an approval reviewer, whose prompts quote the parent
    unpaired: dict[str, tuple[int, bool]] = {}  # per role, the latest text and whether it came as an event


class CodexParser(Parser):
    def __init__(self, path: str, facts: Facts, state: bytes, scrub: Callable[[str], str]) -> None:
        super().__init__(path, facts, state, scrub)
        self._state = msgspec.msgpack.decode(state, type=_State) if state else _State()
        name = os.path.basename(path)
        found = _UUID.search(name)
        facts.session = facts.session or (found[0] if found else name.partition(".")[0])

    def decode(self, line: bytes) -> Decoded:
        return records.decode(line)

    def origin(self, message: Message, turn: int) -> str:
        state = self._state  # a fork's copies have new times, so the time is left out
        return f"{state.family or self.facts.session} {state.turn} {turn} {message.text[:200]}"

    def state(self) -> bytes:
        return msgspec.msgpack.encode(self._state)

    def events(self, decoded: Decoded) -> Iterator[Event]:
        envelope, payload = decoded
        facts, state = self.facts, self._state
        if payload is None:
            facts.unknown += not (envelope.record_type or string(envelope.type) in records.BOOKKEEPING)
            return
        facts.time = milliseconds(envelope.timestamp) or facts.time
        facts.born = facts.born or facts.time
        if envelope.type == "session_meta":
            self._meta(payload)
            return
        if payload.type == "task_started" and _UUID.fullmatch(turn := string(payload.turn_id)):
            state.turn = turn
            state.inherited &= turn < state.thread  # both are UUIDv7, which sort by time
        if state.inherited or (type(envelope.ordinal) is int and envelope.ordinal < state.own_from):
            return
        if envelope.type == "response_item":
            yield from self._item(envelope, payload)
        elif envelope.type == "event_msg":
            yield from self._event(payload.item or payload)
        elif envelope.type == "turn_context":
            self._moved_to(string(payload.cwd))
        else:
            yield Message(Kind.NOTE, words.summary(string(payload.message)))

    def _moved_to(self, cwd: str) -> None:
        self._state.cwd = self.scrub(cwd) or self._state.cwd
        self.facts.cwd = self.facts.cwd or cwd

    def _meta(self, meta: Payload) -> None:
        facts, state = self.facts, self._state
        if state.thread:  # a copy of the parent's header
            if string(meta.id) not in ("", state.thread):
                state.family = meta.id
                state.inherited = bool(facts.agent) and not state.own_from and state.thread[14:15] == "7"
            return
        facts.session = state.thread = string(meta.id) or facts.session
        facts.born = facts.born or milliseconds(meta.timestamp)
        facts.branch = string(mapping(meta.git).get("branch"))
        facts.forked_from = state.family = string(meta.forked_from_id)
        self._moved_to(string(meta.cwd))
        subagent = mapping(meta.source).get("subagent")
        spawner = mapping(mapping(subagent).get("thread_spawn")).get("parent_thread_id")
        top = meta.session_id if meta.session_id != state.thread else None
        if subagent and (parent := string(top or spawner or meta.parent_thread_id)):
            facts.session, facts.agent, facts.forked_from = parent, state.thread, ""
            state.reviewer = mapping(subagent).get("other") == "guardian"
            if type(start := meta.subagent_history_start_ordinal) is int and 0 < start < 1 << 62:
                state.own_from = start

    def _item(self, envelope: Envelope, item: Payload) -> Iterator[Event]:
        kind, state = item.type, self._state
        if kind == "message":
            if item.role == "user":
                yield from self._user(item)
            elif item.role == "assistant" and not mapping(envelope.metadata).get("compaction_output"):
                yield from self._once(Kind.ANSWER, text_of(item.content), as_event=False)
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            state.unpaired.pop(Kind.PROMPT.name, None)
            yield from state.tools.call(item, state.cwd)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from state.tools.output(item)
        elif kind == "reasoning":
            yield Message(Kind.THOUGHT, text_of(item.summary))
        elif kind == "web_search_call":
            yield Message(Kind.TOOL, flatten(item.action), name="web_search")
        elif kind == "agent_message":
            header, _, body = text_of(item.content).partition("Payload:\n")
            if self.facts.agent and "NEW_TASK" in header:
                yield Message(Kind.PROMPT, body.strip() or header.strip())
            else:
                yield Message(Kind.NOTE, body)
        else:
            self.facts.unknown += string(kind) not in records.SKIPPED_ITEMS

    def _event(self, event: Payload) -> Iterator[Event]:
        kind, state = event.type, self._state
        if kind in ("user_message", "UserMessage"):
            yield from self._once(Kind.PROMPT, words.typed(text_of(event.message or event.content)), as_event=True)
        elif kind in ("agent_message", "AgentMessage"):
            yield from self._once(Kind.ANSWER, text_of(event.message or event.content), as_event=True)
        elif kind in ("exec_command_end", "CommandExecution") and event.source != "user_shell":
            yield from state.tools.executed(event)
        elif kind in ("patch_apply_end", "FileChange"):
            yield from state.tools.changed(event, state.cwd)
        elif kind == "thread_name_updated":
            self.facts.auto_title = string(event.thread_name)

    def _user(self, item: Payload) -> Iterator[Event]:
        labels = sequence(mapping(item.labels).get("content_item_kinds"))
        said = []
        for number, block in enumerate(sequence(item.content) or [{"text": item.content}]):
            text = string(mapping(block).get("text")).strip()
            if text.startswith("<user_shell_command>"):
                call, result = "!", calls.output(tag(text, "result"))
                yield command_message(tag(text, "command"), call)
                yield Outcome(call, result.text, result.exit_code, bool(result.exit_code))
            elif text.startswith("<subagent_notification>"):
                yield Message(Kind.NOTE, flatten(json_object(tag(text, "subagent_notification")).get("status")))
            elif text.startswith("<environment_context>"):
                self._moved_to(tag(text, "cwd") or text.partition("working directory: ")[2].partition("\n")[0])
            elif number >= len(labels) or labels[number] in ("user.text", "unknown"):
                said.append(words.typed(text))
        yield from self._once(Kind.PROMPT, "\n".join(filter(None, said)), as_event=False)

    def _once(self, kind: Kind, text: str, as_event: bool) -> Iterator[Event]:
        """Messages are written twice with no shared id, as an item and as an event, in either order."""
        unpaired = self._state.unpaired
        if not text or self._state.reviewer:
            return
        key = digest("".join(text[:400].split())[:100])
        if unpaired.pop(kind.name, None) != (key, not as_event):
            unpaired.clear()
            unpaired[kind.name] = (key, as_event)
            yield Message(kind, text)
