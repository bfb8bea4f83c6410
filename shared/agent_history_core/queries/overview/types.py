"""The request and the result of `overview`."""

from typing import Annotated

from msgspec import Meta, Struct, field

from agent_history_core.queries.common.types import Project, Request, Result, Session
from agent_history_core.system import limits


class ProjectOverview(Request, kw_only=True):
    """Asks for a project's most changed files, and for what connects its sessions."""

    project: Project = "."
    limit: Annotated[int, Meta(ge=1, le=limits.RESULTS, description="Most files")] = 15


class ChangedFile(Struct, kw_only=True):
    """A file of the project, and how often it was changed."""

    path: str  # as `file` takes it
    name: str  # relative to the project, if it lies inside
    turns: int
    sessions: int
    updated: str | None


class GraphFile(Struct, kw_only=True):
    """A file, and those of the graph's sessions that changed it."""

    path: str
    name: str
    session_ids: list[str]


class GraphError(Struct, kw_only=True):
    """An error, and those of the graph's sessions that met it."""

    error: str  # one line as it appeared, which `fix` takes
    sessions: int  # in the whole project
    session_ids: list[str]


class Graph(Struct, kw_only=True):
    """Three columns: files, sessions and errors. Each is in an order in which few links cross."""

    sessions: list[Session] = []
    files: list[GraphFile] = []
    errors: list[GraphError] = []


class OverviewResult(Result, kw_only=True):
    """The files, the most changed first, and a graph that is small enough to read."""

    files: list[ChangedFile] = []
    files_total: int = 0
    graph: Graph = field(default_factory=Graph)
    sessions_total: int = 0
