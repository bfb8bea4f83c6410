"""refresh_history_index: compare every home with the index, and say what that found."""

from agent_history_core.caller import Caller
from agent_history_core.queries.common.access import IndexAccess
from agent_history_core.queries.refresh.types import Refresh, RefreshResult
from agent_history_core.system import timeouts


def refresh(access: IndexAccess, request: Refresh, caller: Caller) -> RefreshResult:
    refresher = access.refresher
    before = refresher.totals
    if request.rebuild:
        access.write(refresher.rebuild)
    plan = access.write(refresher.update)
    access.wait_for_backlog(timeouts.REFRESH_TOOL)
    if not refresher.state.has_backlog:
        access.write(access.store.mend_archive)
        refresher.packer.finish(access.waiting_time.at_most(None if caller.patient else timeouts.REFRESH_TOOL))
    after = refresher.totals
    result = RefreshResult(
        files_seen=len(plan.seen),
        files_changed=after.changed - before.changed,
        files_removed=after.removed - before.removed,
        bytes_read=after.bytes_read - before.bytes_read,
    )
    return access.answer(lambda history: result)
