"""What a record's marks say of who wrote it. Each version of Claude Code has more of them than the one before."""

import re

from msgspec import Struct

from agent_history_core.sources.claude import words
from agent_history_core.sources.claude.records import Attachment, Record
from agent_history_core.sources.claude.words import Author
from agent_history_core.sources.values import mapping, string

_ENTERED = ("typed", "queued", "sdk")  # the sources of a prompt that somebody gave
_CASTS_A_ROLE = re.compile(r"You are (?:an?|the) ")
_TOOLS_FOLDER = re.compile(r"[/\\]\.[\w-]+[/\\](?!worktrees)")


class Marks(Struct):
    """How the transcript marked its latest prompt. By that, the lack of a mark can be read."""

    writer: str = ""  # the version and the entry point that marked it
    names_sources: bool = False  # that writer gives the source of every prompt
    is_unanswered: bool = False  # the model has not spoken since

    def author(self, record: Record) -> Author:
        if (stated := stated_by(record)) is not Author.UNKNOWN:
            return stated
        lacks_its_mark = bool(self.writer) and self.writer == _writer(record) and not _is_marked(record)
        return Author.PROGRAM if lacks_its_mark and (self.names_sources or self.is_unanswered) else Author.UNKNOWN

    def note_prompt(self, record: Record) -> None:
        self.is_unanswered = _is_marked(record)
        if self.is_unanswered:
            self.writer, self.names_sources = _writer(record), bool(record.prompt_source)


def stated_by(record: Record) -> Author:
    """By the marks that the record has."""
    origin = _stated(record.origin)
    if origin is Author.PROGRAM or record.prompt_source == "system":
        return Author.PROGRAM
    if record.is_meta or record.source_tool_use_id:
        return Author.CLIENT
    return Author.PERSON if record.prompt_source in _ENTERED or record.plan_content else origin


def of_attachment(attachment: Attachment) -> Author:
    if attachment.is_meta or attachment.command_mode not in ("prompt", None):
        return Author.PROGRAM
    return _stated(attachment.origin)


def is_from_a_script(record: Record, prompt: str) -> bool:
    """Whether a prompt came through the SDK. With no marks, it must look like a plugin's in two ways."""
    if _stated(record.origin) is Author.PERSON or record.prompt_source in ("typed", "queued"):
        return False
    if record.prompt_source == "sdk" or string(record.entrypoint).startswith("sdk"):
        return True
    signs = (_CASTS_A_ROLE.match(prompt), _TOOLS_FOLDER.search(string(record.cwd)), words.embeds_a_section(prompt))
    return not record.entrypoint and sum(map(bool, signs)) >= 2


def _stated(origin: object) -> Author:
    kind = mapping(origin).get("kind")
    if kind is None:
        return Author.UNKNOWN
    return Author.PERSON if kind == "human" else Author.PROGRAM


def _is_marked(record: Record) -> bool:
    """Whether it has any of the fields that go with input. A task's notification may have them too."""
    return bool(record.origin or record.prompt_source or record.permission_mode or record.thinking_metadata)


def _writer(record: Record) -> str:
    return f"{record.version} {record.entrypoint}"[:100] if record.version else ""
