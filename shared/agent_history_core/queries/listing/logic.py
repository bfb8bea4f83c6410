"""list_sessions: the latest sessions."""

from agent_history_core.caller import Caller
from agent_history_core.queries.common.history import History, listed_fields
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.common.types import Listed
from agent_history_core.queries.listing.types import ListResult, ListSessions


def list_sessions(history: History, request: ListSessions, caller: Caller) -> ListResult:
    scope = Scope(history.snapshot, request, caller)
    sessions, total = history.snapshot.latest_sessions(scope.selection, request.limit, request.offset)
    end = request.offset + request.limit
    results = [Listed(**listed_fields(session)) for session in sessions]
    return ListResult(results=results, total=total, next_offset=end if end < total else None, notes=scope.notes)
