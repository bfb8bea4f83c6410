"""The request and the result of `graph`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from agent_history_core.queries.common.types import Correction, Filtered, Limit, Place, Result


class SearchGraph(Filtered, kw_only=True):
    """Asks for the files, commands, errors and commits of a subject, and for the sessions that they link."""

    query: Annotated[str, Meta(description="A task, topic, file, command or error", extra={"words": True})]
    limit: Limit = 5


class SubjectFile(Place, kw_only=True):
    """A file of the subject, at the turn that ties it most closely. Counts are of the subject's sessions."""

    path: str  # from the project's folder, if it lies there
    edits: int  # 0 for a file that was only read or spoken of
    sessions: int


class SubjectCommand(Place, kw_only=True):
    """A command that was run for the subject, at its last run."""

    command: str
    runs: int
    sessions: int
    passed: bool | None  # its last run. True only of a test, a linter or a build; None if it is not shown


class SubjectError(Place, kw_only=True):
    """An error that came up in work on the subject, where it last did."""

    error: str
    occurrences: int
    sessions: int


class SubjectCommit(Place, kw_only=True):
    """A commit of work on the subject, at the turn that made it or saw it."""

    hash: str  # empty if git never printed it
    subject: str
    only_seen: bool = False  # in a log; the turn did not make it


class Relative(Place, kw_only=True):
    """A related session, with the entities that link it to the query."""

    score: float
    problem: str
    why: list[str]
    related: list[str]
    text_match: bool
    solution: str = ""  # from the closing answer of the first turn that changed files; empty if it has none
    solution_turn: int | None = None
    follow_up: str = ""  # from that of the last later turn that changed more
    follow_up_turn: int | None = None
    reason: str = ""  # the gist of `why`, in words


class Totals(Struct):
    """How long each list was before it was cut."""

    files: int = 0
    commands: int = 0
    errors: int = 0
    commits: int = 0


class GraphResult(Result, kw_only=True):
    """What belongs to the subject and the related sessions, each with the closest first."""

    results: list[Relative] = []
    confidence: Literal["strong", "weak"] = "weak"
    missing: list[str] = []  # the query's words that a weak match lacks
    corrections: list[Correction] = []
    files: list[SubjectFile] = []
    commands: list[SubjectCommand] = []
    errors: list[SubjectError] = []
    commits: list[SubjectCommit] = []
    totals: Totals = field(default_factory=Totals)
