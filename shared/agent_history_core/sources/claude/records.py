"""The fields that are read from a Claude Code line. Bulky ones stay undecoded until they are needed."""

from typing import Any

import msgspec
from msgspec import UNSET, Raw, Struct, field

_NULL = Raw(b"null")
# The types of record that are known to hold nothing of the conversation.
BOOKKEEPING = frozenset(
    {
        "agent-name",
        "api-request",
        "api-request-blob",
        "api-request-route",
        "api-request-shape",
        "atis-latch",
        "bridge-session",
        "call-started",
        "cost-state",
        "file-history-delta",
        "file-history-snapshot",
        "last-prompt",
        "mode",
        "permission-mode",
        "pr-link",
        "tag",
        "tools-used",
    }
)


class Block(Struct, gc=False):
    """One piece of a message: text, thinking, a tool's call or a tool's result."""

    type: Any = None
    text: Any = None
    thinking: Any = None
    id: Any = None
    name: Any = None
    input: Any = None
    tool_use_id: Any = None
    is_error: Any = None
    content: "str | list[Block | str | None] | dict[str, Any] | None" = None


class Body(Struct, gc=False):
    """The message in a user or assistant record."""

    model: Any = None
    content: str | list[Block | str | None] | None = None


class Attachment(Struct, rename="camel", gc=False):
    """What an attachment record adds to the conversation. Only a queued prompt is read."""

    type: Any = None
    command_mode: Any = None
    origin: Any = None
    is_meta: Any = None
    prompt: Any = None


class RunDetails(Struct, rename="camel", gc=False):
    """What a record says of a tool's run, beside the result that the model was given."""

    return_code_interpretation: Any = None
    background_task_id: Any = None
    interrupted: Any = None
    type: Any = None


class Record(Struct, rename="camel", gc=False):
    """One line of a transcript, of any type. A field may hold any JSON value, so its reader checks it."""

    type: Any = None
    subtype: Any = None
    uuid: Any = None
    parent_uuid: Any = UNSET  # null at the root of a conversation
    timestamp: Any = None
    version: Any = None
    entrypoint: Any = None
    session_id: Any = None
    request_session_id: Any = None
    forked_from: Any = None
    cwd: Any = None
    git_branch: Any = None
    is_sidechain: Any = None
    is_meta: Any = None
    is_compact_summary: Any = None
    is_api_error_message: Any = None
    origin: Any = None
    prompt_source: Any = None
    permission_mode: Any = None
    thinking_metadata: Any = None
    plan_content: Any = None
    source_tool_use_id: Any = field(name="sourceToolUseID", default=None)
    relocated_cwd: Any = None
    worktree_session: Any = None
    tool_denial_kind: Any = None
    tool_call_ended: Any = None
    operation: Any = None
    content: Any = None
    custom_title: Any = None
    ai_title: Any = None
    summary: Any = None
    leaf_uuid: Any = None
    message: Raw = _NULL
    attachment: Raw = _NULL
    tool_use_result: Raw = _NULL


Decoded = tuple[Record, Body | Attachment | None]
_record = msgspec.json.Decoder(Record).decode
_body = msgspec.json.Decoder(Body | None).decode
_attachment = msgspec.json.Decoder(Attachment | None).decode
_details = msgspec.json.Decoder(RunDetails).decode


def decode(line: bytes) -> Decoded:
    record = _record(line)
    if record.type in ("user", "assistant"):
        return record, _body(record.message)
    if record.type == "attachment":
        return record, _attachment(record.attachment)
    return record, None


def details(record: Record) -> RunDetails:
    try:
        return _details(record.tool_use_result)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return RunDetails()


def blocks(content: object) -> list[Block]:
    """A message's content as blocks. A bare string is a block of text."""
    if isinstance(content, str):
        return [Block("text", content)]
    items = content if isinstance(content, list) else [content]
    return [Block("text", item) if isinstance(item, str) else item for item in items if isinstance(item, (Block, str))]
