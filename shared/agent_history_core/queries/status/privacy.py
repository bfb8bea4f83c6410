"""The problems with keeping history out: a pattern that excludes nothing, and text that could not be erased."""

from agent_history_core import locations
from agent_history_core.index import patterns
from agent_history_core.index.refresh.plan import Plan
from agent_history_core.index.refresh.reader import first_folder
from agent_history_core.index.store import Store, archive_upkeep, inventory
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.access import shown
from agent_history_core.queries.status.types import Problem
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import Deadline
from agent_history_core.system.guarded_folders import is_guarded


def privacy_problems(snapshot: Snapshot, store: Store, plan: Plan) -> list[Problem]:
    problems = _pattern_problems(snapshot, store.config.exclude, plan) if store.config.exclude else []
    debts = store.debts(snapshot)
    if debts.erasure:
        message = "removed text is in no answer, but may still lie in the index's unused pages"
        advice = "Free as much disk space as the index takes, let its readers end, and run `agent-history refresh`."
        problems.append(Problem("unerased", message, advice, [shown(store.database.path)]))
    if debts.archive and store.policy.key and archive_upkeep.standing(store.archive, snapshot).fault:
        message = "the archive could not be purged, and may still hold excluded or forgotten text"
        advice = "None of that is in any answer. Mend or delete the archive, and run `agent-history refresh`."
        problems.append(Problem("unpurged", message, advice, [shown(store.archive.path)]))
    return problems


def _pattern_problems(snapshot: Snapshot, exclude: tuple[str, ...], plan: Plan) -> list[Problem]:
    folders, problems = inventory.every_folder(snapshot), []
    for pattern in _unmatched(snapshot, exclude, folders, plan):
        advice = f"It keeps nothing out so far. If it should, correct it in {shown(locations.config_path())}."
        problems.append(Problem("exclude", f"the exclude pattern `{shown(pattern)}` matches no session", advice))
    if any(map(is_guarded, folders)):
        message = "the service does not look into folders that macOS guards, so it may not know a worktree there"
        advice = "If an excluded project has worktrees in Documents, on the Desktop or on a volume, exclude them too."
        problems.append(Problem("guarded", message, advice))
    return problems


def _unmatched(snapshot: Snapshot, exclude: tuple[str, ...], folders: set[str], plan: Plan) -> list[str]:
    """The start of each unread transcript counts too. If there are too many to tell, no pattern is named."""
    checkouts, patience = snapshot.checkouts(), Deadline(timeouts.PATTERN_CHECK)

    def matches(pattern: str, folder: str) -> bool:
        return bool(folder) and patterns.covers(pattern, folder, checkouts.home(folder))

    unmatched = [pattern for pattern in exclude if not any(matches(pattern, folder) for folder in folders)]
    for transcript, _ in plan.changed:
        if not unmatched or patience.has_passed():
            return []
        folder = first_folder(transcript)
        unmatched = [pattern for pattern in unmatched if not matches(pattern, folder)]
    return unmatched
