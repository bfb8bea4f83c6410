"""The SDK's replies to the requests that open a connection, as recorded in `handshake.json`.

Codex begins its first turn without a server that has not listed its tools within a second, and importing the SDK
takes longer. So with no daemon the shim gives these, and starts a child only for a request that needs one.
"""

import os
from functools import cache
from typing import Any

from agent_history_core import protocol

PATH = os.path.join(os.path.dirname(__file__), "handshake.json")
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


@cache
def _results() -> dict[str, Any]:
    with open(PATH, "rb") as file:
        return protocol.decode(file.read())


def _field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def recorded(request: dict[str, Any], initialize: dict[str, Any]) -> Any:
    """The result of a request, or None. `initialize` is the request that this connection began with, if any."""
    method, params = request.get("method"), request.get("params")
    if method == "initialize":
        version = None if initialize else _field(params, "protocolVersion")
    else:
        version = _field(initialize.get("params"), "protocolVersion") or _field(_field(params, "_meta"), VERSION_KEY)
    return None if _field(params, "cursor") else _results().get(f"{method} {version}")
