"""How Codex tells a hook that a command has ended: with its output alone. The exit code is in the transcript."""

import os
from typing import Any

from agent_history_core.sources.events import Kind, Message
from agent_history_core.sources.formats.decoding import objects, open_regular
from agent_history_core.sources.values import exit_code, mapping, string

_TAIL_BYTES = 1 << 19  # the call's record was written just now


def is_own(payload: dict[str, Any]) -> bool:
    transcript = os.path.basename(string(payload.get("transcript_path")))
    return "turn_id" in payload or transcript.startswith("rollout-") or isinstance(payload.get("tool_response"), str)


def run_of(payload: dict[str, Any], command: str) -> Message | None:
    if not (output := string(payload.get("tool_response"))):
        return None
    code = _recorded_exit_code(string(payload.get("transcript_path")), string(payload.get("tool_use_id")))
    return Message(Kind.COMMAND, command, output=output, exit_code=code, failed=bool(code), settled=True)


def _recorded_exit_code(transcript: str, call: str) -> int | None:
    try:
        with open_regular(transcript) as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            lines = file.read(_TAIL_BYTES).split(b"\n")
        wanted = [line for line in lines if call and call.encode() in line]
    except (OSError, ValueError):
        return None
    items = (mapping(mapping(record.get("payload")).get("item")) for line in wanted for record in objects(line))
    return next((exit_code(item.get("exit_code")) for item in items if item.get("id") == call), None)
