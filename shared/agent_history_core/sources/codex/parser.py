"""Codex's three generations of records, as events."""

import os
import re
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from agent_history_core.sources.base import Parser
from agent_history_core.sources.codex import imports, records, rewinds, user_role, words
from agent_history_core.sources.codex.dialogue import Dialogue, Form
from agent_history_core.sources.codex.records import Decoded, Envelope, Payload
from agent_history_core.sources.codex.tools import Tools
from agent_history_core.sources.events import Event, Facts, Kind, Message, compaction
from agent_history_core.sources.values import flatten, mapping, milliseconds, string, text_of

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PROGRAMS = ("exec", "mcp")  # the sources of threads that a script or another agent runs
_ERRANDS = ("guardian", "memory")  # how the purposes of the threads begin that Codex runs for itself
_WORDS = (Kind.PROMPT, Kind.ANSWER, Kind.REMARK)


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
    dialogue: Dialogue = msgspec.field(default_factory=Dialogue)
    # The prompts that still stand.
    prompts: int = 0
    is_titled_by_plan: bool = False
    # Another thread or a schedule began it, and the person can take it over.
    is_delegated: bool = False
    # The time of the turn under way, if that was taken over from another agent.
    imported_at: int = 0
    imported_turn_has_prompt: bool = False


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
        thread, number = state.original_thread or self.facts.session, state.dialogue.number(turn)
        return f"{thread} {state.current_turn} {number} {message.text[:200]}"

    def state(self) -> bytes:
        return msgspec.msgpack.encode(self._state)

    def waiting(self) -> list[Message]:
        state = self._state
        return [] if state.is_reviewer else state.dialogue.waiting()

    def events(self, decoded: Decoded) -> Iterator[Event]:
        return filter(self._admit, self._with_held_prompts(*decoded))

    def _with_held_prompts(self, envelope: Envelope, payload: Payload | None) -> Iterator[Event]:
        dialogue = self._state.dialogue
        for event in self._record(envelope, payload):
            if dialogue.held:
                yield from dialogue.release()
            yield event
        if envelope is records.BARE_ITEM:  # that generation has no events to wait for
            yield from dialogue.release()

    def _admit(self, message: Event) -> bool:
        """Whether it is history. Also notes what a message says of the thread."""
        if not isinstance(message, Message):
            return True
        state = self._state
        if state.is_reviewer and message.kind in _WORDS:
            return False
        if message.kind is Kind.PROMPT:
            self._note_prompt(message.text)
        if state.imported_at:
            message.time = state.imported_at
            if message.kind is Kind.ANSWER and message.text.startswith(imports.TOOL_RECORD):
                message.kind = Kind.TOOL
        return not (self.facts.imported_from and message.text == imports.END_MARK)

    def _note_prompt(self, prompt: str) -> None:
        facts, state = self.facts, self._state
        if not state.prompts and not facts.auto_title and not facts.rewound_to:
            facts.auto_title = words.plan_heading(prompt)
            state.is_titled_by_plan = bool(facts.auto_title)
        state.prompts += 1
        if state.imported_turn_has_prompt:
            state.imported_at = 0
        state.imported_turn_has_prompt = True

    def _record(self, envelope: Envelope, payload: Payload | None) -> Iterator[Event]:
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
            self._task_started(payload)
        if state.repeats_parent or (type(envelope.ordinal) is int and envelope.ordinal < state.first_own_ordinal):
            return
        if envelope.type == "response_item":
            yield from self._item(envelope, payload)
        elif envelope.type == "event_msg":
            yield from self._event(payload.item or payload)
        elif envelope.type == "turn_context":
            self._moved_to(string(payload.cwd))
        elif envelope.type == "compacted":
            yield compaction(words.summary(string(payload.message)))
        elif payload.type == "transcript_segment":
            yield from self._speech(payload)

    def _task_started(self, task: Payload) -> None:
        """An imported turn is dated before its file, which is how the index tells it from the thread's own."""
        facts, state, turn = self.facts, self._state, string(task.turn_id)
        state.dialogue.task_started()
        state.imported_at, state.imported_turn_has_prompt = 0, False
        if turn.startswith(imports.TURN_PREFIX):
            facts.imported_from = facts.imported_from or imports.UNKNOWN_ORIGINAL
            state.imported_at = max(0, min(milliseconds(task.started_at) or facts.time, facts.born - 1))
        elif _UUID.fullmatch(turn):
            state.current_turn = turn
            if turn >= state.thread:  # both are UUIDv7, which sort by time
                state.repeats_parent = facts.branch_is_current = False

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
        source, purpose = mapping(header.source), string(header.thread_source)
        if "subagent" in source or "internal" in source or purpose.startswith(_ERRANDS):
            self._join_parent(header, source.get("subagent") or source.get("internal"))
        else:
            state.is_delegated = purpose not in ("", "user")
            facts.machine_run = state.is_delegated or header.source in _PROGRAMS
        end = mapping(header.history_base).get("end_ordinal_exclusive")
        if type(end) is int and (not facts.forked_from or "_" in os.path.basename(self.path)):
            facts.rewound_to = rewinds.time_of_ordinal(self.path, state.thread, end)

    def _join_parent(self, header: Payload, kind: object) -> None:
        """Make a subagent's thread a part of its parent's session. One that names none is a run without a session."""
        facts, state = self.facts, self._state
        top_session = header.session_id if header.session_id != state.thread else None
        spawner = mapping(mapping(kind).get("thread_spawn")).get("parent_thread_id")
        parent = string(top_session or spawner or header.parent_thread_id)
        facts.session = parent or state.thread
        facts.agent = state.thread
        facts.forked_from = ""
        facts.machine_run = not parent
        state.is_reviewer = "guardian" in f"{string(kind)} {mapping(kind).get('other')} {header.thread_source}"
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
                self._moved_to(user_role.folder_named(item))
                yield from user_role.item_events(item, state.dialogue, self.facts, self.scrub)
            elif item.role == "assistant" and not mapping(envelope.metadata).get("compaction_output"):
                yield from state.dialogue.answer(text_of(item.content), Form.ITEM)
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            state.dialogue.called(sets_goal=item.name == "create_goal" or "tools.create_goal" in string(item.input))
            yield from state.tools.call(item, state.cwd, self.scrub)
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
            yield from self._input(user_role.event_input(event))
        elif kind in ("agent_message", "AgentMessage"):
            yield from state.dialogue.answer(text_of(event.message or event.content), Form.EVENT)
        elif kind in ("exec_command_end", "CommandExecution") and event.source != "user_shell":
            yield from state.tools.executed(event, state.cwd)
        elif kind in ("patch_apply_end", "FileChange"):
            yield from state.tools.changed(event, state.cwd)
        elif kind == "thread_goal_updated":
            yield from state.dialogue.goal_set(string(mapping(event.goal).get("objective")))
        elif kind == "thread_rolled_back" and type(event.num_turns) is int and event.num_turns > 0:
            yield from self._roll_back(event.num_turns)
        elif kind == "thread_name_updated":
            self.facts.auto_title, state.is_titled_by_plan = string(event.thread_name), False
        elif kind == "task_complete":
            state.imported_at = 0

    def _input(self, said: words.Input) -> Iterator[Event]:
        """A thread that another one began is the person's, once they write in it."""
        state = self._state
        if state.is_delegated and state.prompts and said.request and not said.relayed_by:
            self.facts.machine_run = False
        yield from state.dialogue.input(said, Form.EVENT)

    def _speech(self, segment: Payload) -> Iterator[Event]:
        text, dialogue = string(segment.text).strip(), self._state.dialogue
        if segment.role == "user":
            self.facts.machine_run &= not self._state.is_delegated
            yield from dialogue.speech(text)
        elif segment.role == "assistant":
            yield from dialogue.answer(text, Form.SPEECH)

    def _roll_back(self, inputs: int) -> Iterator[Event]:
        state = self._state
        rewind = state.dialogue.rolled_back(inputs)
        state.prompts = max(0, state.prompts - rewind.turns)
        if not state.prompts and state.is_titled_by_plan:
            self.facts.auto_title, state.is_titled_by_plan = "", False
        yield rewind
