"""Claude Code's records, as events."""

import os
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from agent_history_core.sources import own_calls
from agent_history_core.sources.base import Parser
from agent_history_core.sources.claude import plans, records, tools, words
from agent_history_core.sources.claude.records import Attachment, Body, Decoded, Record
from agent_history_core.sources.events import NOTICE, Event, Facts, Kind, Message, Outcome, compaction, digest
from agent_history_core.sources.values import mapping, milliseconds, string, tag, text_of

_REMEMBERED = 256  # the most calls, queued prompts and record keys that the state holds, of each


class _Queued(Struct, array_like=True):
    """A prompt that was entered while the model was at work. Saved as an array, in this order."""

    key: int
    text: str  # empty unless the person typed it
    time: int
    delivered: bool = False  # the model was handed it in the middle of a turn


class _State(Struct):
    """What the parser carries from line to line. It is saved in the index, so the encoded names must not change."""

    # The tool's name for each call that has no result yet, by the call's id.
    open_calls: dict[str, str] = msgspec.field(name="calls", default_factory=dict)
    queue: list[_Queued] = []
    # The keys of the latest records, since a record can be written twice.
    recent_records: dict[int, None] = msgspec.field(name="recent", default_factory=dict)
    # The keys of prompts taken from the queue, whose attachment may still come.
    delivered_keys: list[int] = msgspec.field(name="absorbed", default_factory=list)
    # The call id of the `!` command that awaits its output.
    typed_command_call: str = msgspec.field(name="bang", default="")
    has_prompt: bool = msgspec.field(name="spoke", default=False)
    # The file is a subagent's warm-up, which holds no work.
    is_warmup: bool = msgspec.field(name="warmup", default=False)


class ClaudeParser(Parser):
    """Reads one Claude Code transcript: a session's own, or that of one of its subagents."""

    def __init__(self, path: str, facts: Facts, state: bytes, scrub: Callable[[str], str]) -> None:
        super().__init__(path, facts, state, scrub)
        self._state = msgspec.msgpack.decode(state, type=_State) if state else _State()
        self._origin = ""  # names the current record, alike in a fork's copy of it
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
        return self._origin or f"{self.facts.session} {self.facts.agent} {turn} {message.text[:200]}"

    def state(self) -> bytes:
        return msgspec.msgpack.encode(self._state)

    def waiting(self) -> list[Message]:
        self._origin = ""
        return [_prompt(item.text, item.time) for item in self._state.queue if item.text]

    def events(self, decoded: Decoded) -> Iterator[Event]:
        record, body = decoded
        kind, facts = string(record.type), self.facts
        if kind in records.BOOKKEEPING:
            return
        if kind in ("user", "assistant", "system", "attachment"):
            is_new = self._take_facts(record)
            if is_new and not self._state.is_warmup:
                yield from self._conversation(record, body)
        elif kind == "queue-operation":
            self._take_facts(record)
            self._follow_queue(record)
        elif kind == "custom-title":
            facts.custom_title = string(record.custom_title)
        elif kind == "ai-title":
            facts.auto_title = string(record.ai_title)
        elif kind == "summary":
            self.captions.append((digest(string(record.leaf_uuid)), string(record.summary)))
        else:
            facts.unknown += 1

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
        writer = string(mapping(record.forked_from).get("sessionId") or record.request_session_id or record.session_id)
        if writer and writer != facts.session and not facts.agent:  # a copy of another session's record
            facts.forked_from = writer
            facts.born = max(facts.born, facts.time + 1)
        self._origin = f"{record.uuid} {facts.time}" if string(record.uuid) else ""
        if not self._origin:
            return True
        key = digest(self._origin)
        if key in recent:
            return False
        recent[key] = None
        if len(recent) > _REMEMBERED:
            del recent[next(iter(recent))]  # the oldest
        return True

    def _conversation(self, record: Record, body: Body | Attachment | None) -> Iterator[Event]:
        if isinstance(body, Attachment):
            if body.type == "queued_command":
                yield from self._queued_command(body)
        elif record.type == "system":
            self._anchor(record)
            if record.subtype == "local_command":
                text = string(record.content)
                if words.slash_command(text):
                    yield from self._user_text(record, [text])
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
            yield from self._delivered_prompts()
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
                is_own_call = message and message.kind is Kind.LOOKUP
                # A call to this product is noted under the name of a tool whose output is not kept.
                open_calls[string(block.id)] = "ToolSearch" if is_own_call else string(block.name)
                if len(open_calls) > _REMEMBERED:
                    del open_calls[next(iter(open_calls))]  # the oldest
                if message:
                    if message.kind is Kind.COMMAND:
                        message.folder = string(record.cwd)  # the shell stays where an earlier command left it
                    if from_subagent:
                        message.plan = None
                    yield message

    def _user(self, record: Record, body: Body) -> Iterator[Event]:
        texts = []
        for block in records.blocks(body.content):
            if block.type == "tool_result":
                tool = self._state.open_calls.pop(string(block.tool_use_id), "")
                yield from tools.result(block, record, tool, self._session_folder)
            elif block.type == "text":
                texts.append(string(block.text))
        if texts:
            self._anchor(record)
            if not record.is_meta:
                yield from self._user_text(record, texts)

    def _user_text(self, record: Record, texts: list[str]) -> Iterator[Event]:
        """Sort out text in the user's role, of which only some is a prompt."""
        state, facts = self._state, self.facts
        whole = "\n".join(texts).strip()
        if record.is_compact_summary or whole.startswith(words.SUMMARY_OPENING):
            yield compaction(words.summary(whole))
        elif whole.startswith("<bash-input>"):
            state.typed_command_call = f"!{digest(self._origin)}"
            yield own_calls.command_message(tag(whole, "bash-input"), state.typed_command_call)
        elif whole.startswith(("<bash-stdout>", "<bash-stderr>")):
            output = f"{tag(whole, 'bash-stdout')}\n{tag(whole, 'bash-stderr')}"
            yield Outcome(state.typed_command_call, output.strip())
        elif report := words.report(whole):
            yield Message(Kind.NOTE, report)
        elif whole == "Warmup" and (facts.agent or record.is_sidechain) and not state.has_prompt:
            state.is_warmup = bool(facts.agent)
        elif typed := "\n".join(filter(None, map(words.typed, texts))):
            state.has_prompt = True
            if facts.agent or (_is_human(record.origin) and not record.is_sidechain):
                self._unqueue(typed)
                yield from self._delivered_prompts()
                yield _prompt(typed)
            else:
                yield Message(Kind.NOTE, typed)
        elif record.type == "user":
            command = words.slash_command(whole)
            if command not in ("", "/clear", "/model"):
                facts.fallback_title = facts.fallback_title or command
                if whole.startswith("<command-message>"):  # a skill or custom command, which sets the model to work
                    yield Message(Kind.REMARK, command)

    def _follow_queue(self, record: Record) -> None:
        """Follow the prompt queue: `dequeue` leads to a user record, `remove` hands the text over mid-turn."""
        queue = self._state.queue
        content = text_of(record.content)
        typed = words.typed(content)
        if record.operation == "enqueue":
            text = "" if typed.startswith("/") else self.scrub(typed)
            queue.append(_Queued(digest(typed or content), text, self.facts.time))
            del queue[:-_REMEMBERED]
        elif record.operation == "popAll":
            queue[:] = [item for item in queue if item.delivered]
        elif record.operation in ("dequeue", "remove"):
            key = digest(typed or content)
            # A record without content means the first prompt that still waits.
            item = next((item for item in queue if not item.delivered and (not content or item.key == key)), None)
            if item is None:
                return
            if record.operation == "remove":
                item.delivered = True
            else:
                queue.remove(item)

    def _unqueue(self, text: str) -> None:
        key, queue = digest(text), self._state.queue
        for item in queue:
            if item.key == key:
                queue.remove(item)
                return

    def _delivered_prompts(self) -> Iterator[Event]:
        """Prompts that the model was handed from the queue, and that no other record repeated."""
        state, origin = self._state, self._origin
        state.delivered_keys = []
        for item in [item for item in state.queue if item.delivered]:
            state.queue.remove(item)
            if item.text:
                state.delivered_keys.append(item.key)
                self._origin = f"{origin} {item.key}" if origin else ""
                yield _prompt(item.text, item.time)
        self._origin = origin

    def _queued_command(self, attachment: Attachment) -> Iterator[Event]:
        content = text_of(attachment.prompt)
        if report := words.report(content):
            yield Message(Kind.NOTE, report)
            return
        typed = words.typed(content) if attachment.command_mode in ("prompt", None) else ""
        if typed:
            self._unqueue(typed)
            if digest(typed) not in self._state.delivered_keys:
                yield _prompt(typed) if _is_human(attachment.origin) else Message(Kind.NOTE, typed)


def _prompt(text: str, time: int = 0) -> Message:
    """A notice keeps the turn that earlier releases gave it, since archives hold the keys of turns."""
    if words.is_notice(text):
        return Message(Kind.NOTE, text, time, name=NOTICE)
    return Message(Kind.PROMPT, text, time, plan=plans.in_prompt(text))


def _is_human(origin: object) -> bool:
    return mapping(origin).get("kind") in (None, "human")
