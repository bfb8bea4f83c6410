"""The request and the result of `file`."""

from typing import Annotated

from msgspec import Meta

from agent_history_core.queries.common.types import Limit, Place, Project, Request, Result


class FileHistory(Request, kw_only=True):
    """Asks for the turns that changed a file."""

    path: Annotated[str, Meta(description="Absolute or relative path, or a file name")]
    project: Project = ""
    limit: Limit = 10


class Change(Place, kw_only=True):
    """All that one turn did to the file, and the request behind it."""

    path: str
    action: str
    edits: int
    prompt: str


class FileResult(Result, kw_only=True):
    """The changes, the latest first."""

    results: list[Change] = []
    total: int = 0
