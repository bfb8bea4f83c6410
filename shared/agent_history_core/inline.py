"""The shim's child: the daemon's MCP server, over standard input and output, with a refresh before each query."""

import os
import signal
import sys
import threading
import time

from agent_history_core import locations
from agent_history_core.caller import from_greeting
from agent_history_core.errors import ChannelError
from agent_history_core.frontends.inline_engine import InlineEngine
from agent_history_core.frontends.mcp.connection import serve
from agent_history_core.frontends.mcp.piped_loop import PipedLoop
from agent_history_core.index.refresh.refresher import Refresher
from agent_history_core.index.store.store import Store
from agent_history_core.transport import protocol
from agent_history_core.transport.stdio import StdioChannel

_IDLE_SECONDS = 2


class _ParentChannel(StdioChannel):
    def receive(self, timeout: float | None = None) -> bytes:
        try:
            return super().receive()
        except ChannelError:
            os._exit(0)  # The shim is gone. Any write that this cuts short is rolled back.


def _release_when_idle(store: Store) -> None:
    while True:
        time.sleep(_IDLE_SECONDS)
        store.database.close(_IDLE_SECONDS)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    store = Store(locations.index_path(), locations.caller_places(), locations.config_path())
    threading.Thread(target=_release_when_idle, args=(store,), daemon=True).start()
    channel = _ParentChannel(sys.stdin.buffer, sys.stdout.buffer)
    engine, caller = InlineEngine(Refresher(store)), from_greeting(protocol.greeting("mcp"))
    serve(channel, engine, caller, lambda error: None, None if sys.platform == "win32" else PipedLoop)
    os._exit(0)


if __name__ == "__main__":
    main()
