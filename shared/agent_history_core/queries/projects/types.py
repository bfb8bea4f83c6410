"""The request and the result of `projects`."""

from msgspec import Struct

from agent_history_core.queries.common.types import Filtered, Limit, Result


class ListProjects(Filtered, kw_only=True):
    """Asks for the projects of the sessions that pass the filters."""

    limit: Limit = 50


class ProjectSummary(Struct, kw_only=True):
    """A project, and how much of the selection took place in it."""

    project: str  # its path, which selects its sessions as a filter
    name: str  # the shortest end of the path that no other project has
    sessions: int
    turns: int
    agents: list[str]
    updated: str | None


class ProjectsResult(Result, kw_only=True):
    """The projects, the latest first. The other fields are of the whole selection, whatever the limit."""

    results: list[ProjectSummary] = []
    total: int = 0
    activity: dict[str, int] = {}  # turns for each day in the caller's zone
    agents: list[str] = []
