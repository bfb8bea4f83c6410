"""A channel over a pair of pipes, between the shim and its inline child."""

import threading
from contextlib import suppress
from typing import IO

from agent_history_core.errors import ChannelError
from agent_history_core.transport.base import Channel


class StdioChannel(Channel):
    """`receive` always waits: the end of the other process is what wakes it."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._sending = threading.Lock()

    def send(self, message: bytes) -> None:
        try:
            with self._sending:
                self._outgoing.write(message + b"\n")
                self._outgoing.flush()
        except (OSError, ValueError) as error:
            raise ChannelError("the pipe was closed") from error

    def receive(self, timeout: float | None = None) -> bytes:
        line = self._incoming.readline()
        if not line.endswith(b"\n"):
            raise ChannelError("the pipe was closed")
        return line.rstrip(b"\r\n")

    def close(self) -> None:
        with suppress(OSError):
            self._outgoing.close()
