"""list_sessions: the latest sessions, without the runs that an agent began for itself."""

from agent_history_core.caller import Caller
from agent_history_core.index.store import provenance
from agent_history_core.queries.common.history import History, listed_fields
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.common.types import LARGEST, Listed
from agent_history_core.queries.listing.types import ListResult, ListSessions


def list_sessions(history: History, request: ListSessions, caller: Caller) -> ListResult:
    scope = Scope(history.snapshot, request, caller)
    end = request.offset + request.limit
    if errands := provenance.errands(history.snapshot):
        every, _ = history.snapshot.latest_sessions(scope.selection, LARGEST, 0)
        listed = [session for session in every if session.id not in errands]
        sessions, total = listed[request.offset : end], len(listed)
    else:
        sessions, total = history.snapshot.latest_sessions(scope.selection, request.limit, request.offset)
    results = [Listed(**listed_fields(session)) for session in sessions]
    return ListResult(results=results, total=total, next_offset=end if end < total else None, notes=scope.notes)
