"""How a client reaches the daemon: a Unix socket, or on Windows a named pipe. Standard library only."""

import sys

from agent_history_core.transport.base import Channel, Listener

if sys.platform == "win32":
    from agent_history_core.transport.pipe import connect, listen
else:
    from agent_history_core.transport.unix import connect, listen

__all__ = ["Channel", "Listener", "connect", "listen"]
