"""The MCP server that an agent starts: a relay to the daemon, or to a child that runs the same server inline.

It uses the standard library alone, since people run dozens of these and importing the SDK takes over a second.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

from agent_history_core import locations
from agent_history_core.errors import ChannelError
from agent_history_core.system import timeouts
from agent_history_core.transport import Channel, protocol
from agent_history_mcp import handshake, messages
from agent_history_mcp.backend import Backend
from agent_history_mcp.messages import id_of

_ATTEMPTS = 3  # a request that brings down whoever serves it is not sent for ever
_RETURN_SECONDS = 1.0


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
        self._opening = handshake.Opening()
        self._standing_in = False  # the handshake found no daemon, so the rest of it looks for none
        self._pending: dict[messages.Id, _Pending] = {}  # by the request's id
        self._last_use = 0.0  # when a message last went to a backend, or came from one

    def forward(self, message: dict[str, Any], line: bytes) -> None:
        """Take one message from the agent."""
        if message.get("method") == "initialize":
            self._begin_anew()
        with self._lock:
            backend = self._backend
            if backend and backend.inline and handshake.is_routine(message) and self._stand_in(message):
                return
            if not backend:
                if id_of(message) is None and message.get("method") != "notifications/initialized":
                    return  # a notification concerns a backend that is gone
                if self._standing_in and self._stand_in(message):
                    return
                daemon = protocol.reach_daemon(self._index, "mcp")
                self._standing_in = not daemon and self._stand_in(message)
                if self._standing_in:
                    return
                backend = self._attach(daemon)
            self._remember(message, line)
            self._last_use = time.monotonic()
            backend.send(line)

    def _begin_anew(self) -> None:
        """An agent may try `server/discover` and then `initialize`, but a backend keeps to the style it met first."""
        self._await_replies(timeouts.DRAIN)
        with self._lock:
            if self._opening.is_initialized:
                return
            self._opening = handshake.Opening()
            backend, self._backend = self._backend, None
            overdue, self._pending = self._pending, {}
        if backend:
            backend.close()
        for key in overdue:
            self.refuse(key, messages.INTERNAL_ERROR, "the connection was opened anew before this was answered")

    def _remember(self, message: dict[str, Any], line: bytes) -> None:
        """Keep track of what would have to be sent again if the backend were lost."""
        method, key = message.get("method"), id_of(message)
        if method is not None and key is not None:
            self._pending[key] = _Pending(line)
        elif method == "notifications/initialized":
            self._opening.note(message)
        elif method == "notifications/cancelled":
            cancelled = id_of(message.get("params"), "requestId")
            if cancelled is not None:
                self._pending.pop(cancelled, None)

    def _stand_in(self, message: dict[str, Any]) -> bool:
        """Take a message of the handshake, or a routine one, without any backend. False if it needs one."""
        key = id_of(message)
        if key is None and message.get("method") == "notifications/initialized":
            self._opening.note(message)
            return True
        result = self._opening.recorded(message)
        if key is None or result is None:
            return False
        self._opening.note(message)
        self._write(protocol.encode({"jsonrpc": "2.0", "id": key, "result": result}))
        return True

    def refuse(self, key: object, code: int, reason: str) -> None:
        self._write(protocol.encode({"jsonrpc": "2.0", "id": key, "error": {"code": code, "message": reason}}))

    def supervise(self) -> None:
        """End with the parent, go back to the daemon when it returns, and ask an idle child whether it may go."""
        parent = os.getppid()
        while os.getppid() == parent:
            time.sleep(_RETURN_SECONDS)
            backend = self._backend
            if backend and backend.inline and not self._pending:
                self._return_to_daemon(backend)
                if self._is_idle(backend):
                    backend.send(protocol.AT_REST)
        self.end(0)

    def _is_idle(self, child: Backend) -> bool:
        is_unused = time.monotonic() - self._last_use >= timeouts.IDLE_CHILD
        return self._backend is child and not self._pending and is_unused

    def _dismiss(self, child: Backend) -> None:
        """End a child that has nothing left to write, unless a call has come since it was asked."""
        # Whoever holds the lock has a call, and may be waiting for this thread to take the child's replies.
        if self._lock.acquire(blocking=False):
            try:
                if self._is_idle(child):
                    self._backend = None
                    child.close()
            finally:
                self._lock.release()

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
        self._await_replies(patience)
        with self._writing:
            backend, self._backend, self._pending = self._backend, None, {}
            if backend:
                backend.close()
            os._exit(0)

    def _await_replies(self, patience: float) -> None:
        deadline = time.monotonic() + patience
        while self._pending and time.monotonic() < deadline:
            time.sleep(0.01)

    def _attach(self, channel: Channel | None) -> Backend:
        """Make the daemon's channel the backend, or without one a new child, and repeat the handshake to it."""
        self._backend = backend = Backend(channel)
        threading.Thread(target=self._listen, args=(backend,), daemon=True).start()
        for line in self._opening.replay():
            backend.send(line)
        return backend

    def _listen(self, backend: Backend) -> None:
        """Pass a backend's messages to the agent, until that backend is lost."""
        with suppress(ChannelError):
            for line in backend.replies(lambda: bool(self._pending)):
                if line == protocol.AT_REST:
                    self._dismiss(backend)
                    continue
                message = protocol.decode(line)
                key = None if "method" in message else id_of(message)
                if key == handshake.REPLAY_ID or self._backend is not backend:
                    continue
                request = None if key is None else self._pending.get(key)
                if request and "result" in message:
                    self._opening.note(protocol.decode(request.line), message["result"])
                self._write(line)
                self._last_use = time.monotonic()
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
                    self.refuse(key, messages.INTERNAL_ERROR, reason)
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


def _relay_input(relay: Relay) -> None:
    while True:
        try:
            found = messages.read(sys.stdin.buffer)
        except messages.RefusedError as error:
            relay.refuse(error.key, error.code, error.reason)
            continue
        if found is None:
            return
        relay.forward(*found)


def main() -> None:
    if sys.argv[1:]:
        sys.exit("agent-history-mcp is an MCP server, and takes no arguments. See `agent-history --help`.")
    relay = Relay(locations.index_path(), sys.stdout.buffer)
    threading.Thread(target=relay.supervise, daemon=True).start()
    try:
        _relay_input(relay)
    except KeyboardInterrupt:
        relay.end(0)
    relay.end(timeouts.DRAIN)
