"""Codex's three generations of records, as events."""

import os
import re
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from agent_history_core.sources import plans
from agent_history_core.sources.base import Parser
from agent_history_core.sources.codex import calls, records, words
from agent_history_core.sources.codex.records import Decoded, Envelope, Payload
from agent_history_core.sources.codex.tools import Tools
from agent_history_core.sources.events import Event, Facts, Kind, Message, Outcome, compaction, digest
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
    """What the parser carries from line to line. It is saved in the index, so the encoded names must not change."""

    tools: Tools = msgspec.field(default_factory=Tools)
    thread: str = ""
    # The thread that a fork's copied lines began in.
    original_thread: str = msgspec.field(name="family", default="")
    current_turn: str = msgspec.field(name="turn", default="")
    cwd: str = ""
    # In a paginated subagent's file, the lines before this one are the parent's.
    first_own_ordinal: int = msgspec.field(name="own_from", default=0)
    # A legacy subagent is still repeating its parent.
    repeats_parent: bool = msgspec.field(name="inherited", default=False)
    # An approval reviewer, whose prompts quote the parent.
    is_reviewer: bool = msgspec.field(name="reviewer", default=False)
    # Per role, the key of the latest text and whether it came as an event.
    unpaired: dict[str, tuple[int, bool]] = {}


class CodexParser(Parser):
    """Reads one Codex transcript: a session's own, or that of one of its subagents."""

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
        return f"{state.original_thread or self.facts.session} {state.current_turn} {turn} {message.text[:200]}"

    def state(self) -> bytes:
        return msgspec.msgpack.encode(self._state)

    def events(self, decoded: Decoded) -> Iterator[Event]:
        envelope, payload = decoded
        facts, state = self.facts, self._state
        if payload is None:
            if not envelope.record_type and string(envelope.type) not in records.BOOKKEEPING:
                facts.unknown += 1
            return
        facts.time = milliseconds(envelope.timestamp) or facts.time
        facts.born = facts.born or facts.time
        if envelope.type == "session_meta":
            if state.thread:
                self._copied_header(payload)
            else:
                self._own_header(payload)
            return
        if payload.type == "task_started":
            turn = string(payload.turn_id)
            if _UUID.fullmatch(turn):
                state.current_turn = turn
                if turn >= state.thread:  # both are UUIDv7, which sort by time
                    state.repeats_parent = facts.branch_is_current = False
        if state.repeats_parent or (type(envelope.ordinal) is int and envelope.ordinal < state.first_own_ordinal):
            return
        if envelope.type == "response_item":
            yield from self._item(envelope, payload)
        elif envelope.type == "event_msg":
            yield from self._event(payload.item or payload)
        elif envelope.type == "turn_context":
            self._moved_to(string(payload.cwd))
        else:  # "compacted"
            yield compaction(words.summary(string(payload.message)))

    def _moved_to(self, cwd: str) -> None:
        self._state.cwd = self.scrub(cwd) or self._state.cwd
        self.facts.work_in(cwd)

    def _own_header(self, header: Payload) -> None:
        facts, state = self.facts, self._state
        facts.session = state.thread = string(header.id) or facts.session
        facts.born = facts.born or milliseconds(header.timestamp)
        facts.branch = string(mapping(header.git).get("branch"))
        facts.forked_from = state.original_thread = string(header.forked_from_id)
        self._moved_to(string(header.cwd))
        if subagent := mapping(header.source).get("subagent"):
            self._join_parent(header, mapping(subagent))

    def _join_parent(self, header: Payload, subagent: dict[str, object]) -> None:
        """Make a subagent's thread a part of its parent's session, if the header names one."""
        facts, state = self.facts, self._state
        top_session = header.session_id if header.session_id != state.thread else None
        spawner = mapping(subagent.get("thread_spawn")).get("parent_thread_id")
        parent = string(top_session or spawner or header.parent_thread_id)
        if not parent:
            return
        facts.session = parent
        facts.agent = state.thread
        facts.forked_from = ""
        state.is_reviewer = subagent.get("other") == "guardian"
        start = header.subagent_history_start_ordinal
        if type(start) is int and 0 < start < 1 << 62:
            state.first_own_ordinal = start

    def _copied_header(self, header: Payload) -> None:
        """A header after the first is a copy of the parent's, and the parent's lines follow it."""
        state = self._state
        if string(header.id) not in ("", state.thread):
            state.original_thread = header.id
            is_uuid7 = state.thread[14:15] == "7"  # only then can the subagent's own turns be told by their ids
            state.repeats_parent = bool(self.facts.agent) and not state.first_own_ordinal and is_uuid7
            self.facts.branch_is_current = is_uuid7  # its own header is later than all the copied commands

    def _item(self, envelope: Envelope, item: Payload) -> Iterator[Event]:
        """A response item: what the model was given, or what it gave back."""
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
        elif string(kind) not in records.SKIPPED_ITEMS:
            self.facts.unknown += 1

    def _event(self, event: Payload) -> Iterator[Event]:
        """An event: what the person was shown."""
        kind, state = event.type, self._state
        if kind in ("user_message", "UserMessage"):
            yield from self._once(Kind.PROMPT, words.typed(text_of(event.message or event.content)), as_event=True)
        elif kind in ("agent_message", "AgentMessage"):
            yield from self._once(Kind.ANSWER, text_of(event.message or event.content), as_event=True)
        elif kind in ("exec_command_end", "CommandExecution") and event.source != "user_shell":
            yield from state.tools.executed(event, state.cwd)
        elif kind in ("patch_apply_end", "FileChange"):
            yield from state.tools.changed(event, state.cwd)
        elif kind == "thread_name_updated":
            self.facts.auto_title = string(event.thread_name)

    def _user(self, item: Payload) -> Iterator[Event]:
        """Sort out the blocks of a message in the user's role, of which only some are the prompt."""
        labels = sequence(mapping(item.labels).get("content_item_kinds"))
        typed = []
        for number, block in enumerate(sequence(item.content) or [{"text": item.content}]):
            text = string(mapping(block).get("text")).strip()
            if text.startswith("<user_shell_command>"):
                call, result = "!", calls.output(tag(text, "result"))
                yield command_message(tag(text, "command"), call)
                yield Outcome(call, result.text, result.exit_code, failed=bool(result.exit_code))
            elif text.startswith("<subagent_notification>"):
                notification = json_object(tag(text, "subagent_notification"))
                yield Message(Kind.NOTE, flatten(notification.get("status")))
            elif text.startswith("<environment_context>"):
                after_label = text.partition("working directory: ")[2]
                self._moved_to(tag(text, "cwd") or after_label.partition("\n")[0])
            elif number >= len(labels) or labels[number] in ("user.text", "unknown"):
                typed.append(words.typed(text))
        yield from self._once(Kind.PROMPT, "\n".join(filter(None, typed)), as_event=False)

    def _once(self, kind: Kind, text: str, as_event: bool) -> Iterator[Event]:
        """Messages are written twice with no shared id, as an item and as an event, in either order."""
        unpaired = self._state.unpaired
        if not text or self._state.is_reviewer:
            return
        key = digest("".join(text[:400].split())[:100])
        is_second_copy = unpaired.pop(kind.name, None) == (key, not as_event)
        plan = plans.proposal(words.proposed_plan(text)) if kind is Kind.ANSWER else None
        if not is_second_copy:
            unpaired.clear()
            unpaired[kind.name] = (key, as_event)
            yield Message(kind, text, plan=plan)
        elif plan:  # the event leaves it out
            yield Message(kind, "", plan=plan)
