"""The stored tables and the archive: every write, and the named reads of a snapshot."""

from agent_history_core.index.store.store import Store

__all__ = ["Store"]
