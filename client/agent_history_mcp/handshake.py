"""The requests that open a connection, and the SDK's replies as `scripts/record_handshake.py` recorded them.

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
REPLAY_ID = "agent-history-replay"  # marks a repeated request, whose answer the agent must not see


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


def _stateless_version(request: dict[str, Any]) -> Any:
    return _field(_field(request.get("params"), "_meta"), VERSION_KEY)


def is_routine(request: dict[str, Any]) -> bool:
    """Agents send these by the clock, so they must neither start a child nor keep one."""
    return request.get("method") in ("ping", "tools/list")


class Opening:
    """How the agent opened its connection: with `initialize`, or with a request that carries its own version.

    A backend keeps to the style of the first request that it meets, so each new one is opened in the same way.
    """

    def __init__(self) -> None:
        self._request: dict[str, Any] = {}
        self._notification: dict[str, Any] = {}
        self._listings: dict[str, Any] = {}  # a backend's lists of tools, for the versions that are not recorded

    @property
    def is_initialized(self) -> bool:
        return self._request.get("method") == "initialize"

    def note(self, message: dict[str, Any], result: Any = None) -> None:
        """Take in a request that was answered with a result, or the notification that follows `initialize`."""
        if message.get("method") == "notifications/initialized":
            self._notification = message
        elif message.get("method") == "initialize":
            self._request = {**message, "id": REPLAY_ID}
        elif not self._request and _stateless_version(message):
            params = {"_meta": message["params"]["_meta"]}
            self._request = {"jsonrpc": "2.0", "id": REPLAY_ID, "method": "server/discover", "params": params}
        if message.get("method") == "tools/list" and result and (name := self._name_of(message)):
            self._listings[name] = result

    def replay(self) -> list[bytes]:
        """What a new backend is sent first."""
        if not self._request:
            return []
        return [protocol.encode(message) for message in (self._request, self._notification) if message]

    def recorded(self, request: dict[str, Any]) -> Any:
        """The result of a request, or None if the SDK must answer."""
        if (name := self._name_of(request)) is None:
            return None
        if request.get("method") == "ping" and self.is_initialized:
            return None if set(request.get("params") or ()) - {"_meta"} else {}
        return _results().get(name) or self._listings.get(name)

    def _name_of(self, request: dict[str, Any]) -> str | None:
        """Its method and version, if nothing else bears on its result."""
        method, params = request.get("method"), request.get("params")
        if method == "initialize":
            version = None if self.is_initialized else _field(params, "protocolVersion")
        elif self.is_initialized:
            version = None if _stateless_version(request) else _field(self._request.get("params"), "protocolVersion")
        else:
            version = _stateless_version(request)
        return None if version is None or _field(params, "cursor") else f"{method} {version}"
