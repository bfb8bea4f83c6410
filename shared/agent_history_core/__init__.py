"""What the daemon and the clients share. docs/architecture.md has the map, and names the Python API."""

from agent_history_core.released import forward_moved_modules

__version__ = "0.2.0"

forward_moved_modules()
