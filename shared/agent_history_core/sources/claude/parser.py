"""Claude Code's records, as events."""

import os
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from agent_history_core.sources import own_calls
from agent_history_core.sources.base import Parser
from agent_history_core.sources.claude import records, tools, words
from agent_history_core.sources.claude.records import Attachment, Body, Decoded, Record
from agent_history_core.sources.events import Event, Facts, Kind, Message, Outcome, digest
from agent_history_core.sources.values import mapping, milliseconds, string, tag, text_of

_REMEMBERED = 256


class _Queued(Struct, array_like=True):
    key: int
    text: str  # empty unless the person typed it
    time: int
    delivered: bool = False


class _State(Struct):
    calls: dict[str, str] = {}  # unanswered call id to tool name
    queue: list[_Queued] = []
    recent: dict[int, None] = {}  # keys of the latest records, since a record can be written twice
    absorbed: list[int] = []  # prompts taken from the queue, whose attachment may still come
    bang: str = ""  # the `!` command that awaits its output
    spoke: bool = False
    warmup: bool = False


class ClaudeParser(Parser):
    def __init__(self, path: str, facts: Facts, state: bytes, scrub: Callable[[str], str]) -> None:
        super().__init__(path, facts, state, scrub)
        self._state = msgspec.msgpack.decode(state, type=_State) if state else _State()
        self._origin = ""
        self._folder = path.removesuffix(".jsonl")
        name = os.path.basename(self._folder)
        if not name.startswith("agent-"):
            facts.session = name
            return
        facts.agent = name.removeprefix("agent-")
        if parent := path.rpartition(f"{os.sep}subagents{os.sep}")[0]:
            self._folder, facts.session = parent, os.path.basename(parent)

    def decode(self, line: bytes) -> Decoded:
        return records.decode(line)

    def origin(self, message: Message, turn: int) -> str:
        return self._origin or f"{self.facts.session} {self.facts.agent} {turn} {message.text[:200]}"

    def state(self) -> bytes:
        return msgspec.msgpack.encode(self._state)

    def waiting(self) -> list[Message]:
        self._origin = ""
        return [Message(Kind.PROMPT, item.text, item.time) for item in self._state.queue if item.text]

    def events(self, decoded: Decoded) -> Iterator[Event]:
        record, body = decoded
        kind, facts = string(record.type), self.facts
        if kind in records.BOOKKEEPING:
            return
        if kind in ("user", "assistant", "system", "attachment"):
            if self._note(record) and not self._state.warmup:
                yield from self._conversation(record, body)
        elif kind == "queue-operation":
            self._note(record)
            self._queue(record)
        elif kind == "custom-title":
            facts.custom_title = string(record.custom_title)
        elif kind == "ai-title":
            facts.auto_title = string(record.ai_title)
        elif kind == "summary":
            self.captions.append((digest(string(record.leaf_uuid)), string(record.summary)))
        else:
            facts.unknown += 1

    def _note(self, record: Record) -> bool:
        """Take the facts from a record. False if it was seen before."""
        facts, recent = self.facts, self._state.recent
        facts.time = milliseconds(record.timestamp) or facts.time
        facts.born = facts.born or facts.time
        facts.session = facts.session or string(record.session_id)
        facts.cwd = facts.cwd or string(record.cwd)
        facts.branch = string(record.git_branch) or facts.branch
        writer = string(mapping(record.forked_from).get("sessionId") or record.request_session_id or record.session_id)
        if writer and writer != facts.session and not facts.agent:
            facts.forked_from, facts.born = writer, max(facts.born, facts.time + 1)
        self._origin = f"{record.uuid} {facts.time}" if string(record.uuid) else ""
        if not self._origin:
            return True
        if (key := digest(self._origin)) in recent:
            return False
        recent[key] = None
        if len(recent) > _REMEMBERED:
            del recent[next(iter(recent))]
        return True

    def _conversation(self, record: Record, body: Body | Attachment | None) -> Iterator[Event]:
        if isinstance(body, Attachment):
            if body.type == "queued_command":
                yield from self._queued_command(body)
        elif record.type == "system":
            self._anchor(record)
            if record.subtype == "local_command" and words.slash_command(text := string(record.content)):
                yield from self._said(record, [text])
            elif record.subtype == "away_summary":
                yield Message(Kind.NOTE, string(record.content).removesuffix("(disable recaps in /config)"))
        elif body is None:
            self.facts.unknown += record.type != "attachment"
        elif record.type == "user":
            yield from self._user(record, body)
        elif body.model != "<synthetic>" and not record.is_api_error_message:
            yield from self._delivered()
            yield from self._assistant(record, body)
        else:
            self._anchor(record)

    def _anchor(self, record: Record) -> None:
        if string(record.uuid) and not self.facts.agent:
            self.anchors.append((digest(record.uuid), self.facts.time))

    def _assistant(self, record: Record, body: Body) -> Iterator[Event]:
        calls = self._state.calls
        aside = record.is_sidechain and not self.facts.agent  # early versions kept subagents in the parent's file
        for block in records.blocks(body.content):
            if block.type == "text":
                self._anchor(record)
                yield Message(Kind.NOTE if aside else Kind.ANSWER, string(block.text))
            elif block.type == "thinking":
                yield Message(Kind.THOUGHT, string(block.thinking))
            elif block.type == "tool_use":
                message = tools.call(block)
                own = message and message.kind is Kind.LOOKUP
                calls[string(block.id)] = "ToolSearch" if own else string(block.name)  # either way, no output is kept
                if len(calls) > _REMEMBERED:
                    del calls[next(iter(calls))]
                if message:
                    yield message

    def _user(self, record: Record, body: Body) -> Iterator[Event]:
        texts = []
        for block in records.blocks(body.content):
            if block.type == "tool_result":
                tool = self._state.calls.pop(string(block.tool_use_id), "")
                yield from tools.result(block, record, tool, self._folder)
            elif block.type == "text":
                texts.append(string(block.text))
        if texts:
            self._anchor(record)
            if not record.is_meta:
                yield from self._said(record, texts)

    def _said(self, record: Record, texts: list[str]) -> Iterator[Event]:
        state, facts, whole = self._state, self.facts, "\n".join(texts).strip()
        if record.is_compact_summary or whole.startswith(words.SUMMARY_OPENING):
            yield Message(Kind.NOTE, words.summary(whole))
        elif whole.startswith("<bash-input>"):
            command = tag(whole, "bash-input")
            state.bang = f"!{digest(self._origin)}"
            yield Message(Kind.LOOKUP if own_calls.is_own_command(command) else Kind.COMMAND, command, call=state.bang)
        elif whole.startswith(("<bash-stdout>", "<bash-stderr>")):
            yield Outcome(state.bang, f"{tag(whole, 'bash-stdout')}\n{tag(whole, 'bash-stderr')}".strip())
        elif report := words.report(whole):
            yield Message(Kind.NOTE, report)
        elif whole == "Warmup" and (facts.agent or record.is_sidechain) and not state.spoke:
            state.warmup = bool(facts.agent)
        elif text := "\n".join(filter(None, map(words.typed, texts))):
            state.spoke = True
            if facts.agent or (_is_human(record.origin) and not record.is_sidechain):
                self._unqueue(text)
                yield from self._delivered()
                yield Message(Kind.PROMPT, text)
            else:
                yield Message(Kind.NOTE, text)
        elif record.type == "user" and (name := words.slash_command(whole)) not in ("", "/clear", "/model"):
            facts.fallback_title = facts.fallback_title or name
            if whole.startswith("<command-message>"):  # a skill or custom command, which sets the model to work
                yield Message(Kind.REMARK, name)

    def _queue(self, record: Record) -> None:
        """Follow the prompt queue: `dequeue` leads to a user record, `remove` hands the text over mid-turn."""
        queue, raw = self._state.queue, text_of(record.content)
        text = words.typed(raw)
        if record.operation == "enqueue":
            queue.append(_Queued(digest(text or raw), "" if text[:1] == "/" else self.scrub(text), self.facts.time))
            del queue[:-_REMEMBERED]
        elif record.operation == "popAll":
            queue[:] = [item for item in queue if item.delivered]
        elif record.operation in ("dequeue", "remove"):
            key = digest(text or raw)
            item = next((item for item in queue if not item.delivered and (not raw or item.key == key)), None)
            if item and record.operation == "remove":
                item.delivered = True
            elif item:
                queue.remove(item)

    def _unqueue(self, text: str) -> None:
        key, queue = digest(text), self._state.queue
        if item := next((item for item in queue if item.key == key), None):
            queue.remove(item)

    def _delivered(self) -> Iterator[Event]:
        """Prompts that the model was handed from the queue, and that no other record repeated."""
        state, origin = self._state, self._origin
        state.absorbed = []
        for item in [item for item in state.queue if item.delivered]:
            state.queue.remove(item)
            if item.text:
                state.absorbed.append(item.key)
                self._origin = origin and f"{origin} {item.key}"
                yield Message(Kind.PROMPT, item.text, item.time)
        self._origin = origin

    def _queued_command(self, attachment: Attachment) -> Iterator[Event]:
        raw = text_of(attachment.prompt)
        if report := words.report(raw):
            yield Message(Kind.NOTE, report)
        elif attachment.command_mode in ("prompt", None) and (text := words.typed(raw)):
            self._unqueue(text)
            if digest(text) not in self._state.absorbed:
                yield Message(Kind.PROMPT if _is_human(attachment.origin) else Kind.NOTE, text)


def _is_human(origin: object) -> bool:
    return mapping(origin).get("kind") in (None, "human")
