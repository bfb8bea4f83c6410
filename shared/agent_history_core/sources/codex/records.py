"""The fields that are read from a Codex line. Payloads that nothing needs stay undecoded."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

# The types of record, and then of item, that are known to hold nothing of the conversation.
BOOKKEEPING = frozenset({"world_state", "token_usage_record", "inter_agent_communication_metadata"})
SKIPPED_ITEMS = frozenset(
    {"additional_tools", "ghost_snapshot", "tool_search_call", "tool_search_output", "compaction"}
)
# The items that the earliest versions wrote as lines of their own, with no wrapper.
BARE_ITEMS = frozenset(
    {
        "message",
        "reasoning",
        "function_call",
        "function_call_output",
        "custom_tool_call",
        "custom_tool_call_output",
        "local_shell_call",
    }
)
_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted", "realtime_item")


class Envelope(Struct, gc=False):
    """The wrapper of one line: its type and time, around a payload that is still undecoded."""

    type: Any = None
    timestamp: Any = None
    ordinal: Any = None
    metadata: Any = None
    record_type: Any = None
    payload: Raw = Raw(b"{}")


class Payload(Struct, gc=False):
    """The fields of every payload and item in one struct, since an unknown tag would fail a union."""

    type: Any = None
    id: Any = None
    timestamp: Any = None
    cwd: Any = None
    git: Any = None
    source: Any = None
    forked_from_id: Any = None
    parent_thread_id: Any = None
    session_id: Any = None
    subagent_history_start_ordinal: Any = None
    thread_source: Any = None
    history_base: Any = None
    turn_id: Any = None
    started_at: Any = None
    num_turns: Any = None
    goal: Any = None
    images: Any = None
    local_images: Any = None
    role: Any = None
    content: Any = None
    message: Any = None
    summary: Any = None
    thread_name: Any = None
    labels: Any = msgspec.field(name="internal_chat_message_metadata_passthrough", default=None)
    name: Any = None
    namespace: Any = None
    call_id: Any = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    command: Any = None
    aggregated_output: Any = None
    exit_code: Any = None
    status: Any = None
    success: Any = None
    changes: Any = None
    text: Any = None
    item: "Payload | None" = None


BARE_ITEM = Envelope("response_item")
Decoded = tuple[Envelope, Payload | None]
decode_envelope = msgspec.json.Decoder(Envelope).decode
_payload = msgspec.json.Decoder(Payload).decode


def decode(line: bytes) -> Decoded:
    """Decode a line of any generation. A bare line is given the wrapper that later versions write."""
    envelope = decode_envelope(line)
    kind = envelope.type
    if kind in _WRAPPERS:
        return envelope, _payload(envelope.payload)
    if kind is None and envelope.record_type is None:
        header = _payload(line)
        if header.id:
            return Envelope("session_meta", envelope.timestamp), header
    if isinstance(kind, str) and kind in BARE_ITEMS:
        return BARE_ITEM, _payload(line)
    return envelope, None
