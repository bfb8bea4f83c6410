"""forget: remove a session from everything that is stored, or undo that."""

from agent_history_core.caller import Caller
from agent_history_core.errors import UsageError
from agent_history_core.index.store import forget as forgotten_list
from agent_history_core.queries.common.access import IndexAccess
from agent_history_core.queries.common.history import History
from agent_history_core.queries.forget.types import Forget, ForgetResult


def forget(access: IndexAccess, request: Forget, caller: Caller) -> ForgetResult:
    _take_in_everything(access)  # every copy of its text must be known
    source, session_id = _undo(access, request.session_id) if request.undo else _forget(access, request.session_id)
    return access.answer(lambda history: ForgetResult(session_id=session_id, source=source, forgotten=not request.undo))


def _take_in_everything(access: IndexAccess) -> None:
    access.write(access.refresher.update)
    access.wait_for_backlog(None)
    if access.refresher.state.has_backlog:
        access.deadline.fail()


def _forget(access: IndexAccess, given: str) -> tuple[str, str]:
    for source, session_id in sorted(access.store.policy.omissions.sessions):
        if session_id == given:
            return source, session_id
    with access.store.snapshot() as snapshot:
        session, agent = History(snapshot).find(given)
    if agent:
        raise UsageError(f"that is a subagent run; forget its session, {session.sid}")
    access.write(lambda: forgotten_list.forget(access.store, session.source, session.sid))
    return session.source, session.sid


def _undo(access: IndexAccess, prefix: str) -> tuple[str, str]:
    entry = access.write(lambda: forgotten_list.remember(access.store, prefix))
    _take_in_everything(access)
    return entry.source, entry.session_id
