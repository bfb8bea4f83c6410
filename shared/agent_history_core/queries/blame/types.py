"""The request and the result of `blame`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from agent_history_core.queries.common.types import Place, Project, Request, Result

# What a turn did to the target.
Role = Literal[
    "wrote",
    "wrote part",
    "may have written",
    "defined",
    "changed",
    "removed",
    "used",
    "ran",
    "committed",
    "opened",
    "merged",
    "closed",
]
ReasonSource = Literal["before", "after", "closing", "proposal", "commit", "pull request"]


class Blame(Request, kw_only=True):
    """Asks for the turns behind some lines, a symbol, a commit or a pull request."""

    target: Annotated[str, Meta(description="PATH:LINE[-LINE], symbol, hash, #PR or URL", extra={"words": True})]
    project: Project = ""


class BlamedCommit(Struct):
    """A commit, and the turn of the same session that made it."""

    hash: str  # empty if git never printed it
    subject: str
    branch: str
    turn: int
    certain: bool = True  # False if it is only the next commit that could have taken the edit


class Origin(Place, kw_only=True):
    """A turn that had a part in the target."""

    role: Role
    request: str
    go_ahead: str = ""  # the turn's own prompt, if `request` stands in its place
    proposed: bool = False  # `request` is the agent's proposal, which the go-ahead accepted
    reason: str = ""  # the agent's words; empty if none explain the change
    reason_from: ReasonSource | None = None
    undone_in: int | None = None  # the turn of the same session that took the change back, or replaced it
    path: str = ""  # the file as it was named then
    diff: str = ""
    commit: BlamedCommit | None = None
    lines: list[int] = []  # of the lines that were asked for, those that it wrote
    commands: list[str] = []  # where a commit has no edits, those of the turn that change files
    other_paths: list[str] = []  # the turn's further files in the commit or the pull request
    pull_request: str = ""  # its address or number, and its title


class BlameResult(Result, kw_only=True):
    """The turns. `notes` say why there are none, or what was left out."""

    results: list[Origin] = []
    total: int = 0
