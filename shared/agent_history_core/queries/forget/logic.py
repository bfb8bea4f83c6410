"""forget: remove a session from everything that is stored, or undo that."""

from agent_history_core.caller import Caller
from agent_history_core.errors import UsageError
from agent_history_core.index.forgotten import Forgotten
from agent_history_core.index.store import forget as forgotten_list
from agent_history_core.queries.common.access import IndexAccess
from agent_history_core.queries.common.history import History
from agent_history_core.queries.forget.types import Forget, ForgetResult

_SAFE_PREFIX = 8  # characters of an id, with which a slip of the hand names no other session


def forget(access: IndexAccess, request: Forget, caller: Caller) -> ForgetResult:
    _take_in_everything(access)  # every copy of its text must be known
    entry = _undo(access, request.session_id) if request.undo else _forget(access, request.session_id)
    result = ForgetResult(
        session_id=entry.session_id, source=entry.source, forgotten=not request.undo, only_copy=entry.was_only_copy
    )
    return access.answer(lambda history: result)


def _take_in_everything(access: IndexAccess) -> None:
    access.write(access.refresher.update)
    access.wait_for_backlog(None)
    if access.refresher.state.has_backlog:
        access.deadline.fail()


def _forget(access: IndexAccess, given: str) -> Forgotten:
    given = given.strip()
    for entry in access.store.policy.forgotten:
        if entry.session_id == given:
            return entry
    with access.store.snapshot() as snapshot:
        session, agent = History(snapshot).find(given)
        is_only_copy = forgotten_list.holds_the_only_copy(snapshot, session)
    if agent:
        raise UsageError(f"that is a subagent run; forget its session, {session.sid}")
    if is_only_copy and given != session.sid and len(given) < _SAFE_PREFIX:
        raise UsageError(
            f"{given!r} begins {session.sid} ({session.title}). No transcript has all of that session any more, so"
            f" forgetting it cannot be undone; give at least {_SAFE_PREFIX} characters of its id"
        )
    return access.write(lambda: forgotten_list.forget(access.store, session, is_only_copy))


def _undo(access: IndexAccess, prefix: str) -> Forgotten:
    entry = access.write(lambda: forgotten_list.remember(access.store, prefix))
    _take_in_everything(access)
    return entry
