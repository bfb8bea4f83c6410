"""The request and the result of `file`."""

from typing import Annotated, Literal

from msgspec import Meta

from agent_history_core.queries.common.types import Limit, Moment, Project, Request, Result

PathKind = Literal["file", "folder", "lines"]


class FileHistory(Request, kw_only=True):
    """Asks for the turns that changed a file, a folder's files, or some lines."""

    path: Annotated[str, Meta(description="File, folder or PATH:LINE")]
    project: Project = ""
    limit: Limit = 10


class Change(Moment, kw_only=True):
    """All that one turn did to the file, and the request behind it."""

    path: str
    action: str
    edits: int
    prompt: str
    go_ahead: str = ""  # the turn's own prompt, if `prompt` stands in its place
    proposed: bool = False  # `prompt` is the agent's proposal, which the go-ahead accepted
    other_paths: list[str] = []  # of a folder, the further files that the turn changed. `edits` counts theirs too


class FileResult(Result, kw_only=True):
    """The changes, the latest first."""

    results: list[Change] = []
    total: int = 0
    kind: PathKind = "file"  # what the path was taken for
