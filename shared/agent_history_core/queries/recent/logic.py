"""recent_work: the sessions of a period, by project, each with what it shipped and what it left open."""

from collections import defaultdict

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store import provenance
from agent_history_core.queries.common import projects, times
from agent_history_core.queries.common.activity import turns_by_day
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.recent import pull_requests
from agent_history_core.queries.recent.summary import sum_up
from agent_history_core.queries.recent.types import ProjectWork, RecentResult, RecentWork
from agent_history_core.system import clock

_DEFAULT_SPAN = 7 * 86_400_000


def recent_work(history: History, request: RecentWork, caller: Caller) -> RecentResult:
    snapshot = history.snapshot
    scope = Scope(snapshot, request, caller)
    since = scope.selection.since
    if since is None:  # the last week in which there was any work
        since = max(0, snapshot.latest_time(scope.selection) - _DEFAULT_SPAN)
    sessions: dict[int, list[BlockRef]] = defaultdict(list)
    errands = provenance.errands(snapshot)
    copied = provenance.copied_blocks(snapshot, provenance.originals(snapshot))
    period = scope.selection._replace(since=since)
    for ref in snapshot.selected_blocks(period):
        if ref.session not in errands and ref.id not in copied:
            sessions[ref.session].append(ref)
    latest = sorted(sessions.values(), key=lambda refs: (-_last_start(refs), refs[0].sid))
    homes, grouped = projects.homes(snapshot), defaultdict(list)
    for refs in latest[: request.limit]:
        work = sum_up(history, refs)
        folder = work.project
        if scope.selection.folders and folder not in scope.selection.folders:  # it went on in the project
            folder = snapshot.folders_of_blocks(ref.id for ref in refs)[-1]
        home = projects.home_in_report(folder, homes)
        if not paths.is_among(home, [paths.portable(folder)]):
            work.worktree = folder
        grouped[home].append(work)
    return RecentResult(
        projects=[ProjectWork(project, found) for project, found in grouped.items()],
        pull_requests=[pull for found in grouped.values() for pull in pull_requests.of_project(found)],
        total=len(sessions),
        since=times.iso(since),
        activity=turns_by_day(snapshot, period, copied, caller),
        notes=scope.notes,
    )


def _last_start(refs: list[BlockRef]) -> int:
    """Times in the future do not count, so they push no real work out of the report."""
    horizon = clock.horizon() * 1000
    return max((ref.started for ref in refs if ref.started <= horizon), default=0)
