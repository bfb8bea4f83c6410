"""The engine of a caller that no daemon serves."""

import threading
import time

from agent_history_core.caller import Caller, Freshness
from agent_history_core.engine import Engine
from agent_history_core.extract.text import printable
from agent_history_core.index.store.store import Store
from agent_history_core.queries.common.types import Answer, Request
from agent_history_core.system.deadline import Deadline
from agent_history_core.transport import holder

OWN_INDEX_ADVICE = "Two hosts that use one index can damage it: give each its own, with AGENT_HISTORY_GRAPH_DB."
_IDLE_SECONDS = 2


class InlineEngine(Engine):
    """Says in each answer if another host's daemon holds the index."""

    def run(
        self, request: Request, caller: Caller, deadline: Deadline | None = None, freshness: Freshness | None = None
    ) -> Answer:
        result = super().run(request, caller, deadline, freshness)
        daemon = holder.find(self.store.database.path)
        if daemon and daemon.is_on_another_host:
            note = f"A daemon {daemon.whereabouts()} holds the index, so this was answered inline. {OWN_INDEX_ADVICE}"
            result.notes.append(printable(note))
        return result


def release_when_idle(store: Store) -> None:
    """A process that stays must not keep the index open, or no other could set a damaged one aside."""

    def watch() -> None:
        while True:
            time.sleep(_IDLE_SECONDS)
            store.database.close(_IDLE_SECONDS)

    threading.Thread(target=watch, daemon=True, name="release").start()
