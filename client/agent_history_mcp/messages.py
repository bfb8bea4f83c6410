"""Reading the agent's JSON-RPC messages. A line that is none is refused here, whoever would have served it."""

import json
import re
from typing import IO, Any

from agent_history_core.system import limits
from agent_history_core.transport import protocol

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
INTERNAL_ERROR = -32603
# `"id": 7` or `"id": "abc"`, in a request that is too long to decode.
_REQUEST_ID = re.compile(rb'"id"\s*:\s*(\d{1,18}|"[^"\\]{0,99}")')

Id = str | int


class RefusedError(Exception):
    """A line that gets this error as its reply. `key` is its id, if one can be made out."""

    def __init__(self, code: int, reason: str, key: Id | None = None) -> None:
        self.code, self.reason, self.key = code, reason, key


def id_of(message: Any, name: str = "id") -> Id | None:
    key = message.get(name) if isinstance(message, dict) else None
    return key if type(key) in (str, int) else None


def read(source: IO[bytes]) -> tuple[dict[str, Any], bytes] | None:
    """The next message and its line, or None at the end. Raises RefusedError for a line that is no message."""
    while line := source.readline(limits.REQUEST_BYTES):
        if len(line) == limits.REQUEST_BYTES and not line.endswith(b"\n"):
            reason = f"the request is longer than the limit of {limits.REQUEST_BYTES} bytes"
            raise RefusedError(INVALID_REQUEST, reason, _skip_oversized(source, line))
        if line := line.removeprefix(b"\xef\xbb\xbf").strip():
            return _checked(_parsed(line)), line
    return None


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        raise RefusedError(PARSE_ERROR, "the line is not JSON; send one message on each line") from None


def _checked(message: Any) -> dict[str, Any]:
    if isinstance(message, list):
        raise RefusedError(INVALID_REQUEST, "batches are not supported; send one message on each line")
    if not isinstance(message, dict):
        raise RefusedError(INVALID_REQUEST, "a message must be a JSON object")
    is_reply = "method" not in message and ("result" in message or "error" in message)
    if not is_reply and (fault := _fault(message)):
        raise RefusedError(INVALID_REQUEST, fault, id_of(message))
    return message


def _fault(request: dict[str, Any]) -> str:
    if request.get("jsonrpc") != "2.0":
        return '`jsonrpc` must be "2.0"'
    if not isinstance(request.get("method"), str):
        return "`method` must be a string"
    if "id" in request and id_of(request) is None:
        return "`id` must be a string or an integer"
    return "" if isinstance(request.get("params"), dict | None) else "`params` must be an object"


def _skip_oversized(source: IO[bytes], start: bytes) -> Id | None:
    """Read to the end of a request that is too long. Returns its id, if that stands near either end."""
    end = start
    while not end.endswith(b"\n") and (more := source.readline(1 << 16)):
        end = end[-200:] + more
    found = _REQUEST_ID.search(start[:200]) or _REQUEST_ID.search(end[-200:])
    return id_of(protocol.decode(b"{" + found[0] + b"}")) if found else None
