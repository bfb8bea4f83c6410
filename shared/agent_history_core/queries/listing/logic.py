"""list_sessions: the latest sessions."""

from agent_history_core.caller import Caller
from agent_history_core.queries.common.history import SESSION_COLUMNS, History, SessionRow
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.common.types import Listed
from agent_history_core.queries.listing.types import ListResult, ListSessions


def list_sessions(history: History, request: ListSessions, caller: Caller) -> ListResult:
    scope = Scope(history.db, request, caller)
    test = scope.where
    if scope.by_turn:
        its_blocks = "files f JOIN blocks b ON b.file = f.id WHERE f.session = s.id AND b.messages"
        test = f"EXISTS (SELECT 1 FROM {its_blocks} AND {test})"
    sessions = f"FROM sessions s WHERE s.messages AND {test}"
    total = history.db.execute(f"SELECT count(*) {sessions}", scope.values).fetchone()[0]
    rows = history.db.execute(
        f"SELECT {SESSION_COLUMNS} {sessions} ORDER BY updated DESC, sid, source LIMIT ? OFFSET ?",
        (*scope.values, request.limit, request.offset),
    )
    end = request.offset + request.limit
    results = [Listed(**SessionRow._make(row).listed()) for row in rows]
    return ListResult(results=results, total=total, next_offset=end if end < total else None, notes=scope.notes)
