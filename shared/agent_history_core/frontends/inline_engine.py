"""The engine of a caller that no daemon serves."""

from agent_history_core.caller import Caller, Freshness
from agent_history_core.engine import Engine
from agent_history_core.extract.text import printable
from agent_history_core.queries.common.types import Answer, Request
from agent_history_core.system.deadline import Deadline
from agent_history_core.transport import holder

OWN_INDEX_ADVICE = "Two hosts that use one index can damage it: give each its own, with AGENT_HISTORY_GRAPH_DB."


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
