"""status --verify: checking the database, and the index against its sources."""

from agent_history_core.index.refresh import verification
from agent_history_core.index.refresh.plan import Plan
from agent_history_core.index.store import checks
from agent_history_core.queries.common.access import IndexAccess, shown
from agent_history_core.queries.status.problems import SHOWN_PATHS, archive_problems
from agent_history_core.queries.status.types import Problem

_REBUILD = "Run `agent-history refresh --rebuild`."


def verify(access: IndexAccess, plan: Plan) -> list[Problem]:
    with access.store.snapshot(access.deadline) as snapshot:
        faults = checks.stored_faults(snapshot)
        differing = verification.differing(snapshot, plan, access.refresher.look)
    projection_faults, archive_damage = access.write(lambda: checks.projection_and_archive_faults(access.store))
    problems = [
        Problem("database", f"the index is inconsistent: {fault}", _REBUILD) for fault in faults + projection_faults
    ]
    problems += archive_problems(archive_damage)
    if differing:
        problems.append(_about_paths("differs", "files differ from what was indexed", _REBUILD, differing))
    if behind := [transcript.path for transcript, _ in plan.changed] + plan.removed:
        problems.append(_about_paths("behind", "changes are not indexed yet", "Run `agent-history refresh`.", behind))
    return problems


def _about_paths(kind: str, message: str, advice: str, paths: list[str]) -> Problem:
    return Problem(kind, f"{len(paths)} {message}", advice, [shown(path) for path in paths[:SHOWN_PATHS]])
