"""Keeping the index equal to the history on disk."""

from agent_history_core.index.refresh.refresher import Refresher, Totals

__all__ = ["Refresher", "Totals"]
