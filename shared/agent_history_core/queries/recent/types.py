"""The request and the result of `recent`."""

from typing import Annotated

from msgspec import Meta, Struct

from agent_history_core.queries.common.types import Filtered, Result, Session
from agent_history_core.system import limits


class RecentWork(Filtered, kw_only=True):
    """Asks for a summary of the work in a period."""

    limit: Annotated[int, Meta(ge=1, le=limits.RESULTS, description="Most sessions")] = 20


class Work(Session, kw_only=True):
    """What one session did in the period, and what it left open."""

    goals: list[str]
    outcome: str
    files: list[str]
    commits: list[str]
    failing: list[str]
    unanswered: list[str]


class ProjectWork(Struct):
    """One project's sessions, the latest first."""

    project: str
    sessions: list[Work]


class RecentResult(Result, kw_only=True):
    """The period's work, by project and by day."""

    projects: list[ProjectWork] = []
    total: int = 0
    since: str | None = None
    activity: dict[str, int] = {}  # turns for each day in the caller's zone
