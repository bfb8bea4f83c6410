"""The named pipe, with a random name and a key that both ends must prove they can read.

A pipe's default ACL admits other users, so the name and the key are kept in the index's private folder.
On other systems the same code runs over a Unix socket, which lets it be tested anywhere.
"""

import hmac
import os
import sys
import threading
import time
from contextlib import suppress
from multiprocessing import connection
from typing import Any

from agent_history_core import locations
from agent_history_core.errors import ChannelError
from agent_history_core.system import limits, timeouts
from agent_history_core.system.files import write_private
from agent_history_core.transport.base import Channel, Listener

_SLICE_SECONDS = 0.5  # a receiving thread notices `close` within this time
_PROOF_BYTES = 32  # the size of a SHA-256 digest


def _proof(key: bytes, role: bytes, challenge: bytes) -> bytes:
    """What only a holder of the key can answer to a challenge. The role keeps one end from echoing the other."""
    return hmac.digest(key, role + challenge, "sha256")


class PipeChannel(Channel):
    """One connection over the pipe. Only bytes cross it: `Connection.recv` would unpickle."""

    def __init__(self, pipe: Any, limit: int, key: bytes | None = None) -> None:
        self._pipe, self._limit = pipe, limit
        self._unproven_key = key  # the host checks its client in the client's own thread
        self._sending = threading.Lock()
        self._receiving = threading.Lock()
        self._closed = False

    def send(self, message: bytes) -> None:
        try:
            with self._sending:
                self._pipe.send_bytes(b"." + message)  # an empty write would not reach the other end
        except (OSError, ValueError) as error:
            raise ChannelError("the connection was lost") from error

    def receive(self, timeout: float | None = None) -> bytes | None:
        if key := self._unproven_key:
            self._unproven_key = None
            self._check_client(key)
        return self._receive(timeout)

    def _check_client(self, key: bytes) -> None:
        """The host's half of the exchange in `connect`: answer the client's challenge, and set it one."""
        challenge = os.urandom(32)
        client_challenge = self._receive(timeouts.PIPE_PROOF) or b""
        self.send(_proof(key, b"host", client_challenge) + challenge)
        client_proof = self._receive(timeouts.PIPE_PROOF) or b""
        if not hmac.compare_digest(client_proof, _proof(key, b"client", challenge)):
            self.close()
            raise ChannelError("the client does not have the key")

    def _receive(self, timeout: float | None) -> bytes | None:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        try:
            with self._receiving:
                while not self._closed:
                    left = deadline - time.monotonic()
                    if self._pipe.poll(max(0, min(left, _SLICE_SECONDS))):
                        return bytes(self._pipe.recv_bytes(self._limit + 1)[1:])  # without the dot that `send` adds
                    if left <= _SLICE_SECONDS:
                        return None
        except (OSError, EOFError, ValueError, AssertionError) as error:
            raise ChannelError("the connection was lost, or a message was too long") from error
        raise ChannelError("the connection was closed")

    def close(self) -> None:
        self._closed = True
        with self._receiving, suppress(OSError):
            self._pipe.close()


class PipeListener(Listener):
    """Owns the pipe, and the private file that tells clients its name and its key."""

    def __init__(self, index: str) -> None:
        locations.make_runtime_folder(index)
        name = os.urandom(8).hex()
        self._key = os.urandom(32)
        address = rf"\\.\pipe\agent-history-{name}" if sys.platform == "win32" else None
        self._listener = connection.Listener(address, backlog=128)
        self._closed = False
        self._key_file = locations.runtime_path(index, "pipe")
        write_private(self._key_file, f"{self._key.hex()} {self._listener.address}".encode())

    def accept(self) -> Channel:
        while not self._closed:
            try:
                pipe = self._listener.accept()
            except OSError:
                time.sleep(0.1)
                continue
            if not self._closed:
                return PipeChannel(pipe, limits.REQUEST_BYTES, self._key)
            pipe.close()
        raise ChannelError("the listener is closed")

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):
            os.remove(self._key_file)
        with suppress(OSError):
            connection.Client(self._listener.address).close()  # wakes `accept`
        self._listener.close()


def listen(index: str) -> Listener:
    try:
        return PipeListener(index)
    except OSError as error:
        raise ChannelError(f"cannot create the pipe: {error}") from error


def connect(index: str, timeout: float) -> Channel:
    try:
        with open(locations.runtime_path(index, "pipe"), encoding="utf-8") as key_file:
            hex_key, address = key_file.read().split(" ", 1)
        key = bytes.fromhex(hex_key)
        channel = PipeChannel(_open(address, timeout), limits.REPLY_BYTES)
    except (OSError, ValueError) as error:
        raise ChannelError("no daemon listens on the pipe") from error
    challenge = os.urandom(32)
    channel.send(challenge)
    reply = channel.receive(timeout) or b""
    host_proof, host_challenge = reply[:_PROOF_BYTES], reply[_PROOF_BYTES:]
    if not hmac.compare_digest(host_proof, _proof(key, b"host", challenge)):
        channel.close()
        raise ChannelError("whatever listens on the pipe does not have the key")
    channel.send(_proof(key, b"client", host_challenge))
    return channel


def _open(address: str, timeout: float) -> Any:
    """`Client` waits 20 seconds for a busy pipe, as a suspended daemon's is, so it runs in a thread."""
    opened: list[Any] = []

    def attempt() -> None:
        with suppress(OSError):
            opened.append(connection.Client(address))

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(timeout)
    if not opened:
        raise FileNotFoundError(address)
    return opened[0]
