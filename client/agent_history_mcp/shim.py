"""The MCP server that an agent starts: a relay to the daemon, or to a child that runs the same server inline.

It uses the standard library alone, since people run dozens of these and importing the SDK takes over a second.
"""

import os
import re
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

from agent_history_core import locations
from agent_history_core.errors import ChannelError
from agent_history_core.system import limits, timeouts
from agent_history_core.transport import Channel, protocol
from agent_history_mcp import handshake
from agent_history_mcp.backend import Backend

_ATTEMPTS = 3  # a request that brings down whoever serves it is not sent for ever
_RETURN_SECONDS = 1.0
_REPLAY_ID = "agent-history-replay"  # marks a repeated `initialize`, whose answer the agent must not see
# `"id": 7` or `"id": "abc"`, in a request that is too long to decode.
_REQUEST_ID = re.compile(rb'"id"\s*:\s*(\d{1,18}|"[^"\\]{0,99}")')
# JSON-RPC's error codes.
_INVALID_REQUEST = -32600
_INTERNAL_ERROR = -32603


class _Pending:
    """A request that has no answer yet, and how many times it has been sent."""

    def __init__(self, line: bytes) -> None:
        self.line = line
        self.attempts = 1


class Relay:
    """Passes messages between the agent and the current backend, and keeps what a new backend must be sent again."""

    def __init__(self, index: str, output: IO[bytes]) -> None:
        self._index, self._output = index, output
        self._lock = threading.RLock()
        self._writing = threading.Lock()
        self._backend: Backend | None = None
        self._initialize = self._initialized = b""  # the handshake, which is repeated to each new backend
        self._standing_in = False  # the handshake found no daemon, so the rest of it looks for none
        self._pending: dict[str | int, _Pending] = {}  # by the request's id

    def forward(self, line: bytes) -> None:
        """Take one message from the agent."""
        message = protocol.decode(line)
        with self._lock:
            backend = self._backend
            if not backend:
                if self._standing_in and self._stand_in(message, line):
                    return
                daemon = protocol.reach_daemon(self._index, "mcp")
                self._standing_in = not daemon and self._stand_in(message, line)
                if self._standing_in:
                    return
                backend = self._attach(daemon)
            self._remember(message, line)
            backend.send(line)

    def _remember(self, message: dict[str, Any], line: bytes) -> None:
        """Keep track of what would have to be sent again if the backend were lost."""
        method, key = message.get("method"), _id(message, "id")
        if method and key is not None:
            self._pending[key] = _Pending(line)
        elif method == "notifications/initialized":
            self._initialized = line
        elif method == "notifications/cancelled":
            self._pending.pop(_id(message.get("params"), "requestId") or 0, None)

    def _stand_in(self, message: dict[str, Any], line: bytes) -> bool:
        """Take a message of the handshake without any backend. False if it needs one."""
        if message.get("method") == "notifications/initialized":
            self._initialized = line
            return True
        key = _id(message, "id")
        result = handshake.recorded(message, protocol.decode(self._initialize))
        if key is None or result is None:
            return False
        self._note_answered(message)
        self._write(protocol.encode({"jsonrpc": "2.0", "id": key, "result": result}))
        return True

    def _note_answered(self, request: dict[str, Any]) -> None:
        if request.get("method") == "initialize":
            self._initialize = protocol.encode({**request, "id": _REPLAY_ID})

    def refuse(self, key: object, code: int, reason: str) -> None:
        self._write(protocol.encode({"jsonrpc": "2.0", "id": key, "error": {"code": code, "message": reason}}))

    def supervise(self) -> None:
        """End with the parent, and go back to the daemon when it returns."""
        parent = os.getppid()
        while os.getppid() == parent:
            time.sleep(_RETURN_SECONDS)
            backend = self._backend
            if backend and backend.inline and not self._pending:
                self._return_to_daemon(backend)
        self.end(0)

    def _return_to_daemon(self, inline: Backend) -> None:
        channel = protocol.reach_daemon(self._index, "mcp")
        if not channel:
            return
        with self._lock:
            if self._backend is inline and not self._pending:  # either may have changed while connecting
                self._attach(channel)
                inline.close()
            else:
                channel.close()

    def end(self, patience: float) -> None:
        """End the process, after waiting up to `patience` seconds for the answers that are due."""
        deadline = time.monotonic() + patience
        while self._pending and time.monotonic() < deadline:
            time.sleep(0.01)
        with self._writing:
            backend, self._backend, self._pending = self._backend, None, {}
            if backend:
                backend.close()
            os._exit(0)

    def _attach(self, channel: Channel | None) -> Backend:
        """Make the daemon's channel the backend, or without one a new child, and repeat the handshake to it."""
        self._backend = backend = Backend(channel)
        threading.Thread(target=self._listen, args=(backend,), daemon=True).start()
        if self._initialize:
            backend.send(self._initialize)
            if self._initialized:
                backend.send(self._initialized)
        return backend

    def _listen(self, backend: Backend) -> None:
        """Pass a backend's messages to the agent, until that backend is lost."""
        with suppress(ChannelError):
            for line in backend.replies(lambda: bool(self._pending)):
                message = protocol.decode(line)
                key = None if "method" in message else _id(message, "id")
                if key == _REPLAY_ID or self._backend is not backend:
                    continue
                request = None if key is None else self._pending.get(key)
                if request and "result" in message:
                    self._note_answered(protocol.decode(request.line))
                self._write(line)
                if key is not None:
                    self._pending.pop(key, None)
        backend.close()
        self._replace(backend)

    def _replace(self, lost: Backend) -> None:
        """Serve the calls in flight inline. With none, the next request looks for a backend."""
        with self._lock:
            if self._backend is not lost:
                return
            self._backend = None
            for key, request in list(self._pending.items()):
                if request.attempts >= _ATTEMPTS:
                    del self._pending[key]
                    reason = "the history server ended while answering; run `agent-history status`"
                    self.refuse(key, _INTERNAL_ERROR, reason)
                else:
                    request.attempts += 1
                    backend = self._backend or self._attach(None)
                    backend.send(request.line)

    def _write(self, line: bytes) -> None:
        try:
            with self._writing:
                self._output.write(line + b"\n")
                self._output.flush()
        except OSError:
            self.end(0)


def _id(message: Any, name: str) -> str | int | None:
    key = message.get(name) if isinstance(message, dict) else None
    return key if type(key) in (str, int) else None


def _skip_oversized(start: bytes) -> str | int | None:
    """Read to the end of a request that is too long. Returns its id, if that stands near either end."""
    end = start
    while not end.endswith(b"\n"):
        more = sys.stdin.buffer.readline(1 << 16)
        if not more:
            break
        end = end[-200:] + more
    found = _REQUEST_ID.search(start[:200]) or _REQUEST_ID.search(end[-200:])
    if not found:
        return None
    return _id(protocol.decode(b"{" + found[0] + b"}"), "id")


def main() -> None:
    if sys.argv[1:]:
        sys.exit("agent-history-mcp is an MCP server, and takes no arguments. See `agent-history --help`.")
    relay = Relay(locations.index_path(), sys.stdout.buffer)
    threading.Thread(target=relay.supervise, daemon=True).start()
    try:
        while line := sys.stdin.buffer.readline(limits.REQUEST_BYTES):
            if len(line) == limits.REQUEST_BYTES and not line.endswith(b"\n"):
                key = _skip_oversized(line)
                reason = f"the request is longer than the limit of {limits.REQUEST_BYTES} bytes"
                relay.refuse(key, _INVALID_REQUEST, reason)
            elif line.strip():
                relay.forward(line.strip())
    except KeyboardInterrupt:
        relay.end(0)
    relay.end(timeouts.DRAIN)
