"""Cline 3's sessions, as events: `ID/ID.messages.json` with its manifest, and a further file for each subagent."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from agent_history_core.sources import inputs
from agent_history_core.sources.cline import MESSAGES_ENDING
from agent_history_core.sources.cline.session_tools import Tools, is_refusal
from agent_history_core.sources.events import Event, Kind, Message, compaction
from agent_history_core.sources.formats.json_document import load_if_there
from agent_history_core.sources.interface import RestartingReading
from agent_history_core.sources.values import mapping, milliseconds, sequence, string, without_tag

_USER_INPUT = re.compile(r"<user_input\b[^>]{0,200}>")
_USER_COMMAND = re.compile(r'<user_command slash="([^"]{1,99})">')
_LABEL = re.compile(r"\[[A-Z][A-Z _-]{2,40}\]")  # with which Cline opens a text of its own
_FROM_TEAMMATES = ("[MAILBOX]", "System-delivered teammate")
_INJECTED = (
    *_FROM_TEAMMATES,
    "[SYSTEM]",
    "[TASK RESUMPTION]",
    "<SYSTEM_NOTICE>",
    "<hook_context",
    "The user approved switching to act mode.",
)
_INJECTED_KINDS = ("compaction", "reminder", "notice")  # words in the `kind` of a message that Cline wrote itself


def side_files(path: str) -> list[str]:
    """The session's manifest, and this transcript's latest summary."""
    folder = os.path.dirname(path)
    return [
        os.path.join(folder, f"{os.path.basename(folder)}.json"),
        path.removesuffix(MESSAGES_ENDING) + ".compaction.json",
    ]


def typed(text: str) -> str:
    """What the person typed, or nothing."""
    text = _unwrapped(text)
    return "" if text.startswith(_INJECTED) else text


def _unwrapped(text: str) -> str:
    """A subagent's task comes without the wrapper."""
    text = text.strip()
    if opening := _USER_INPUT.match(text):
        inside, closing, _ = text[opening.end() :].rpartition("</user_input>")
        text = without_tag(inside if closing else text[opening.end() :], "mode_notice").strip()
    if command := _USER_COMMAND.match(text):
        text = f"/{command[1]} {text[command.end() :].removesuffix('</user_command>').strip()}".strip()
    return text


def _is_injected(message: dict[str, Any]) -> bool:
    about = mapping(message.get("metadata"))
    if about.get("userRunSpan") == 0 or about.get("displayRole") in ("system", "error"):
        return True
    return any(word in string(about.get("kind")) for word in _INJECTED_KINDS)


class SessionParser:
    """Owns the calls that await their result, and the title until it is known not to be a prompt."""

    def __init__(self, path: str, reading: RestartingReading) -> None:
        self._reading, self._facts = reading, reading.facts
        manifest_path, self._compaction_path = side_files(path)
        self._describe(path, mapping(load_if_there(manifest_path)))
        self._tools = Tools(self._facts.cwd)
        self._last_answer = ""
        self._wraps_prompts = False

    def _describe(self, path: str, manifest: dict[str, Any]) -> None:
        facts, about = self._facts, mapping(manifest.get("metadata"))
        facts.session = os.path.basename(os.path.dirname(path))
        facts.cwd = string(manifest.get("cwd") or manifest.get("workspace_root"))
        facts.branch = string(mapping(about.get("git")).get("branch"))
        facts.born = facts.time = milliseconds(manifest.get("started_at"))
        if (name := os.path.basename(path).removesuffix(MESSAGES_ENDING)) != facts.session:
            facts.agent = name.removeprefix("agent_")
        else:
            facts.custom_title = typed(string(about.get("title")))
            facts.machine_run = manifest.get("interactive") is False
            facts.forked_from = string(mapping(about.get("fork")).get("forkedFromSessionId"))

    def events(self, document: Any) -> Iterator[Event]:
        messages = document if isinstance(document, list) else mapping(document).get("messages")
        if not isinstance(messages, list):
            self._facts.unknown += 1
        messages = list(map(mapping, sequence(messages)))
        blocks = (mapping(block) for message in messages for block in sequence(message.get("content")))
        self._tools.refused = {string(block.get("tool_use_id")) for block in blocks if is_refusal(block)}
        summarised, summary = self._summary(messages)
        for number, message in enumerate(messages, 1):
            yield from self._message(message)
            if number == summarised:
                yield compaction(summary)

    def _summary(self, messages: list[dict[str, Any]]) -> tuple[Any, str]:
        """After how many messages the conversation was last compacted, and into what.

        A fork copies the summary with a new count, so the summary's time is believed first.
        """
        with suppress(OSError):
            latest = mapping(load_if_there(self._compaction_path))
            for message in sequence(latest.get("messages")):
                about = mapping(mapping(message).get("metadata"))
                if summary := string(about.get("summary")):
                    made = milliseconds(about.get("generatedAt"))
                    earlier = [n for n, said in enumerate(messages, 1) if 0 < milliseconds(said.get("ts")) <= made]
                    return max(earlier, default=latest.get("source_message_count")), summary
        return None, ""

    def _message(self, message: dict[str, Any]) -> Iterator[Event]:
        facts, content = self._facts, message.get("content")
        facts.time = milliseconds(message.get("ts")) or facts.time
        # A fork's copies keep their ids and times.
        self._reading.turn_id = f"cline {message['id']} {facts.time}" if string(message.get("id")) else ""
        blocks = (
            [{"type": "text", "text": content}] if isinstance(content, str) else list(map(mapping, sequence(content)))
        )
        if message.get("role") == "user":
            yield from self._user(blocks, _is_injected(message))
        elif message.get("role") != "assistant":
            facts.unknown += 1
        elif not _is_injected(message):
            yield from self._assistant(blocks)

    def _user(self, blocks: list[dict[str, Any]], is_injected: bool) -> Iterator[Event]:
        said = []
        kinds = [block.get("type") for block in blocks]
        for block in blocks:
            if block.get("type") == "tool_result":
                yield from self._tools.result(block)
            elif block.get("type") == "text":
                words, news = self._text(string(block.get("text")).strip(), is_injected)
                said.append(words)
                yield Message(Kind.NOTE, news)
        has_own_image = "image" in kinds and "tool_result" not in kinds and not is_injected
        if prompt := "\n".join(filter(None, said)) or (inputs.IMAGE if has_own_image else ""):
            self._drop_title_if_it_repeats(prompt)
            self._last_answer = ""
            yield Message(Kind.PROMPT, prompt)

    def _text(self, text: str, is_injected: bool) -> tuple[str, str]:
        """The person's words in it, and the news that a program delivers with it."""
        if (inside := _unwrapped(text)).startswith(_FROM_TEAMMATES):
            return "", inside
        if is_injected or (self._wraps_prompts and _LABEL.match(text)):
            return "", ""
        if _USER_INPUT.match(text):
            self._wraps_prompts = True
            return typed(text), ""
        words, sections = inputs.parted(typed(text))
        return words, inputs.delivered(sections)

    def _drop_title_if_it_repeats(self, prompt: str) -> None:
        """Until someone renames it, a session's title is the beginning of a prompt."""
        title = " ".join(self._facts.custom_title.split()).rstrip(".…")
        if " ".join(prompt[: 4 * len(title)].split()).startswith(title):
            self._facts.custom_title = ""

    def _assistant(self, blocks: list[dict[str, Any]]) -> Iterator[Event]:
        for block in blocks:
            kind = block.get("type")
            if kind == "text":
                yield from self._answer(string(block.get("text")))
            elif kind == "thinking":
                yield Message(Kind.THOUGHT, string(block.get("thinking")))
            elif kind == "tool_use" and block.get("name") == "submit_and_exit":
                yield from self._answer(string(mapping(block.get("input")).get("summary")))
            elif kind == "tool_use":
                yield from self._tools.call(block)

    def _answer(self, text: str) -> Iterator[Event]:
        """The closing summary may repeat the last words."""
        if text.strip() != self._last_answer:
            self._last_answer = text.strip()
            yield Message(Kind.ANSWER, self._last_answer)
