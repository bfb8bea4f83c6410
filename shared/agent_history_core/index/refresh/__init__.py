"""Keeping the index equal to the history on disk."""

from agent_history_core.index.refresh.ledger import Totals
from agent_history_core.index.refresh.refresher import Refresher

__all__ = ["Refresher", "Totals"]
