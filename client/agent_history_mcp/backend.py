"""Whoever serves the shim at the moment: the daemon, or a child process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress

from agent_history_core.errors import ChannelError
from agent_history_core.system import timeouts
from agent_history_core.transport import Channel, protocol
from agent_history_core.transport.stdio import StdioChannel

_POLL_SECONDS = 0.5


class Backend:
    """The channel to one server: the daemon's, or without one, that of a child which this starts and ends."""

    def __init__(self, daemon: Channel | None) -> None:
        self.inline = daemon is None
        self._child = None
        if daemon is None:
            from agent_history_core.system.processes import spawn

            self._child, requests, replies = spawn("agent_history_core.inline")
            daemon = StdioChannel(replies, requests)
        self._channel = daemon

    def send(self, line: bytes) -> None:
        with suppress(ChannelError):  # `replies` ends too, and the request is sent again elsewhere
            self._channel.send(line)

    def replies(self, awaited: Callable[[], bool]) -> Iterator[bytes]:
        """Ends when the other side is gone, or stays silent although a reply is awaited."""
        silent = 0.0  # counted in polls, so that a laptop's sleep is not taken for silence
        while silent < timeouts.SILENCE:
            line = self._channel.receive(_POLL_SECONDS)
            if line is None and awaited():
                silent += _POLL_SECONDS
            else:
                silent = 0
            if line:
                yield line
            elif silent == timeouts.PING:  # in a thread, since a send to a suspended daemon can block
                threading.Thread(target=self.send, args=(protocol.PING,), daemon=True).start()

    def close(self) -> None:
        if self._child:
            self._child.kill()  # any write that this cuts short is rolled back
            self._child.wait()
        self._channel.close()
