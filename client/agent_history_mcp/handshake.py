"""The SDK's replies to the requests that open a connection, as `scripts/record_handshake.py` recorded them.

Codex begins its first turn without a server that has not listed its tools within a second, and importing the SDK
takes longer. So with no daemon the shim gives these, and starts a child only for a request that needs one.
"""

import os
from functools import cache
from typing import Any

from agent_history_core.declaration import declarations
from agent_history_core.sources import SPECS
from agent_history_core.transport import protocol

PATH = os.path.join(os.path.dirname(__file__), "handshake.json")
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
RECORDED_FOR = "recorded for"


def installed() -> list[str]:
    """The tools and the agents that this installation has."""
    return [*(declared.tool for declared in declarations().values() if declared.tool), *SPECS]


@cache
def _results() -> dict[str, Any]:
    """The recording; nothing if a tool or an agent was added since, so that the SDK itself lists it."""
    with open(PATH, "rb") as file:
        recording = protocol.decode(file.read())
    return recording if recording.get(RECORDED_FOR) == installed() else {}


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
