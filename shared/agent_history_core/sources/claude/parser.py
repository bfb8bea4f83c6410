"""Claude Code's records, as events."""

import os
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from agent_history_core.sources.base import Parser
from agent_history_core.sources.claude import records, tools
from agent_history_core.sources.claude.records import Attachment, Block, Body, Decoded, Record
from agent_history_core.sources.claude.user_role import Dialogue, UserRole, stand_in
from agent_history_core.sources.events import Event, Facts, Kind, Message, Outcome, compaction, digest
from agent_history_core.sources.memory import remember
from agent_history_core.sources.values import mapping, milliseconds, string


class _State(Struct):
    """What the parser carries from line to line. It is saved in the index, so a change needs a new source version."""

    open_calls: dict[str, str] = {}  # the tool's name for each call that has no result yet, by the call's id
    recent_records: dict[int, None] = {}  # the keys of the latest records, since a record can be written twice
    previous_time: int = 0
    replay_ends: int = 0  # up to this time, earlier records are being written again, with new ids and their old times
    dialogue: Dialogue = msgspec.field(default_factory=Dialogue)


class ClaudeParser(Parser):
    """Reads one Claude Code transcript: a session's own, or that of one of its subagents."""

    def __init__(self, path: str, facts: Facts, state: bytes, scrub: Callable[[str], str]) -> None:
        super().__init__(path, facts, state, scrub)
        self._state = msgspec.msgpack.decode(state, type=_State) if state else _State()
        self._user_role = UserRole(self._state.dialogue, facts, scrub)
        self._session_folder = path.removesuffix(".jsonl")  # holds the session's side files
        name = os.path.basename(self._session_folder)
        if not name.startswith("agent-"):
            facts.session = name
            return
        facts.agent = name.removeprefix("agent-")
        if parent := path.rpartition(f"{os.sep}subagents{os.sep}")[0]:
            self._session_folder = parent
            facts.session = os.path.basename(parent)

    def decode(self, line: bytes) -> Decoded:
        return records.decode(line)

    def origin(self, message: Message, turn: int) -> str:
        return self._user_role.origin or f"{self.facts.session} {self.facts.agent} {turn} {message.text[:200]}"

    def state(self) -> bytes:
        return msgspec.msgpack.encode(self._state)

    def waiting(self) -> list[Message]:
        self._user_role.origin = ""
        return self._user_role.waiting()

    def events(self, decoded: Decoded) -> Iterator[Event]:
        record, body = decoded
        kind, facts = string(record.type), self.facts
        if kind in records.BOOKKEEPING:
            return
        if kind in ("user", "assistant", "system", "attachment"):
            is_new = self._take_facts(record)
            if is_new and not self._state.dialogue.is_warmup:
                is_aside = kind != "assistant"
                for event in self._conversation(record, body):
                    is_aside = is_aside and record.subtype == "away_summary"
                    yield event
                self._pass_by(record, is_aside)
        elif kind == "progress":
            self._pass_by(record, is_aside=True)
        elif kind == "queue-operation":
            self._take_facts(record)
            yield from self._user_role.queue_operation(record)
        elif kind in ("relocated", "worktree-state"):
            self._move(record)
        elif kind == "custom-title":
            facts.custom_title = string(record.custom_title)
        elif kind == "ai-title":
            facts.auto_title = string(record.ai_title)
        elif kind == "summary":
            self.captions.append((digest(string(record.leaf_uuid)), string(record.summary)))
        else:
            facts.unknown += 1

    def _move(self, record: Record) -> None:
        """Such a record is repeated at the start of a file too, where it must not give the session its project."""
        if self.facts.cwd:
            self.facts.work_in(string(record.relocated_cwd or mapping(record.worktree_session).get("worktreePath")))

    def _take_facts(self, record: Record) -> bool:
        """Take the facts from a record. False if it was seen before."""
        facts, recent = self.facts, self._state.recent_records
        facts.time = milliseconds(record.timestamp) or facts.time
        facts.born = facts.born or facts.time
        facts.session = facts.session or string(record.session_id)
        facts.work_in(string(record.cwd))
        if branch := string(record.git_branch):
            facts.branch_is_current = True
            if branch != "HEAD" or not facts.branch:  # it is detached for a moment in each rebase
                facts.branch = branch
        forked_from = record.forked_from and mapping(record.forked_from).get("sessionId")
        writer = string(forked_from or record.request_session_id or record.session_id)
        if writer and writer != facts.session and not facts.agent:  # a copy of another session's record
            facts.forked_from = writer
            facts.born = max(facts.born, facts.time + 1)
        origin = self._user_role.origin = f"{record.uuid} {facts.time}" if string(record.uuid) else ""
        if not origin:
            return True
        key = digest(origin)
        if key in recent:
            return False
        remember(recent, key, None)
        return not self._is_replayed(record)

    def _is_replayed(self, record: Record) -> bool:
        """A replay goes back to the very time of an earlier prompt, and lasts until something new is written."""
        state, time = self._state, self.facts.time
        if time > state.replay_ends:
            state.replay_ends = 0
        goes_back = time < state.previous_time and record.type == "user" and not record.is_sidechain
        if goes_back and not state.replay_ends and state.dialogue.tree.is_a_prompt_again(record, time):
            state.replay_ends = state.previous_time
        state.previous_time = time
        return bool(state.replay_ends)

    def _pass_by(self, record: Record, is_aside: bool) -> None:
        if not record.is_sidechain:
            self._state.dialogue.tree.pass_by(record, is_aside)

    def _conversation(self, record: Record, body: Body | Attachment | None) -> Iterator[Event]:
        if isinstance(body, Attachment):
            if body.type == "queued_command":
                yield from self._user_role.queued_command(body)
        elif record.type == "system":
            self._anchor(record)
            if record.subtype == "local_command":
                yield from self._user_role.text(record, [string(record.content)])
            elif record.subtype == "compact_boundary":
                yield compaction()
            elif record.subtype == "away_summary":
                yield Message(Kind.NOTE, string(record.content).removesuffix("(disable recaps in /config)"))
        elif body is None:
            if record.type != "attachment":
                self.facts.unknown += 1
        elif record.type == "user":
            yield from self._user(record, body)
        elif body.model != "<synthetic>" and not record.is_api_error_message:
            yield from self._user_role.before_the_model_speaks()
            yield from self._assistant(record, body)
        else:
            self._anchor(record)

    def _anchor(self, record: Record) -> None:
        """Note a record that a summary, perhaps in another file, may name to give this session its title."""
        if string(record.uuid) and not self.facts.agent:
            self.anchors.append((digest(record.uuid), self.facts.time))

    def _assistant(self, record: Record, body: Body) -> Iterator[Event]:
        open_calls = self._state.open_calls
        # Early versions kept subagents in the parent's file.
        from_subagent = record.is_sidechain and not self.facts.agent
        for block in records.blocks(body.content):
            if block.type == "text":
                self._anchor(record)
                yield Message(Kind.NOTE if from_subagent else Kind.ANSWER, string(block.text))
            elif block.type == "thinking":
                yield Message(Kind.THOUGHT, string(block.thinking))
            elif block.type == "tool_use":
                message = tools.call(block)
                is_own_call = message and message.kind is Kind.LOOKUP and not message.name
                # A call to this product is noted under the name of a tool whose output is not kept.
                remember(open_calls, string(block.id), "ToolSearch" if is_own_call else string(block.name))
                self._state.dialogue.shells.note_call(block)
                if message:
                    if message.kind is Kind.COMMAND:
                        message.folder = string(record.cwd)  # the shell stays where an earlier command left it
                    if from_subagent:
                        message.plan = None
                    yield message

    def _user(self, record: Record, body: Body) -> Iterator[Event]:
        blocks, called = records.blocks(body.content), []
        for block in blocks:
            if block.type == "tool_result":
                called.append(self._state.open_calls.pop(string(block.tool_use_id), ""))
                yield from self._result(block, record, called[-1])
        texts = [string(block.text) for block in blocks if block.type == "text"]
        if texts:
            self._anchor(record)
        if not called:
            yield from self._user_role.text(record, texts, stand_in([block.type for block in blocks]))
        elif texts:
            yield from self._user_role.beside_a_result(record, texts, any(map(tools.takes_feedback, called)))

    def _result(self, block: Block, record: Record, tool: str) -> Iterator[Event]:
        shells = self._state.dialogue.shells
        for event in tools.result(block, record, tool, self._session_folder):
            if not isinstance(event, Outcome):
                yield event
                continue
            if tool in tools.SHELLS:
                shells.note_start(event, record)
            yield from shells.credited(event)
