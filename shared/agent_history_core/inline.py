"""The shim's child: the daemon's MCP server, over standard input and output, with a refresh before each query."""

import os
import signal
import sys

from agent_history_core import locations
from agent_history_core.caller import from_greeting
from agent_history_core.errors import ChannelError
from agent_history_core.frontends.inline_engine import InlineEngine, release_when_idle
from agent_history_core.frontends.mcp.connection import serve
from agent_history_core.frontends.mcp.piped_loop import PipedLoop
from agent_history_core.index.refresh.refresher import Refresher
from agent_history_core.index.refresh.write_queue import WriteQueue
from agent_history_core.index.store.store import Store
from agent_history_core.transport import protocol
from agent_history_core.transport.stdio import StdioChannel


class _ParentChannel(StdioChannel):
    """The channel to the shim. It answers the shim's question whether this process may be ended."""

    def __init__(self, writes: WriteQueue) -> None:
        super().__init__(sys.stdin.buffer, sys.stdout.buffer)
        self._writes = writes

    def receive(self, timeout: float | None = None) -> bytes:
        try:
            while (line := super().receive()) == protocol.AT_REST:
                if self._writes.is_idle():
                    self.send(protocol.AT_REST)
            return line
        except ChannelError:
            os._exit(0)  # The shim is gone. Any write that this cuts short is rolled back.


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    store = Store(locations.index_path(), locations.caller_places(), locations.config_path())
    release_when_idle(store)
    engine, caller = InlineEngine(Refresher(store)), from_greeting(protocol.greeting("mcp"))
    channel = _ParentChannel(engine.refresher.writes)
    serve(channel, engine, caller, lambda error: None, None if sys.platform == "win32" else PipedLoop)
    os._exit(0)


if __name__ == "__main__":
    main()
