"""The request and the result of `fix`."""

from typing import Annotated

from msgspec import Meta, Struct

from agent_history_core.queries.common.curing.cure_types import CureKind, Outcome
from agent_history_core.queries.common.types import Limit, Moment, Project, Request, Result


class FindFix(Request, kw_only=True):
    """Asks what was done the last times that an error occurred."""

    error: Annotated[str, Meta(description="The error message or the whole traceback", extra={"words": True})]
    project: Project = ""
    limit: Limit = 3


class Diff(Struct):
    """The first lines of one edit."""

    path: str
    diff: str


class Fix(Moment, kw_only=True):
    """One occurrence of the error, and what came of it. It stands for all that share its cure."""

    error: str
    failed_command: str | None  # none if the person pasted the error
    commands: list[str]
    edited: list[str]
    diffs: list[Diff]
    rerun_passed: bool | None
    solution: str
    outcome: Outcome = "unresolved"
    cure: str | None = None
    cure_kind: CureKind | None = None
    changed_by: str | None = None  # like `cure`, if the outcome is `changed`
    next_error: str | None = None  # what the retry met once it was rid of this error
    rerun: str | None = None  # the later run that shows the outcome, with how it ran
    recurred: bool = False  # that run showed the error again
    earlier_tries: list[str] = []  # steps before the cure, after which the error was still there
    harmless: bool = False  # the command passed although it printed the error
    diff_count: int = 0  # of which `diffs` has the first few
    count: int = 1  # the turns in which this cure worked
    sessions: list[str] = []  # the ids of their sessions


class FixResult(Result, kw_only=True):
    """The occurrences, those that were cured first."""

    results: list[Fix] = []
    total: int = 0
