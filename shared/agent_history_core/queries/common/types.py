"""The parts that requests and results are built from.

The MCP schemas and the CLI's flags are made from the requests. `--json` prints a result as it is, so a field, once
released, stays.
"""

from typing import TYPE_CHECKING, Annotated, Literal, Protocol

from msgspec import Meta, Struct, field

from agent_history_core.sources import SPECS
from agent_history_core.system import limits

LARGEST = 1 << 40
ID_CHARS = 13  # two groups of a UUID, since those that are ordered by time share their first
WITHDRAWN = "withdrawn by a rewind"  # how text marks such a turn

if TYPE_CHECKING:
    AgentName = str
else:
    AgentName = Literal[tuple(SPECS)]

# A field's `extra` is for the command line: `metavar` names its value, `words` lets it be given unquoted or as `-`,
# and `positional` makes a field with a default an argument and not a flag.
NOT_OVER_MCP = {"notOverMcp": True}  # as a field's `extra_json_schema`: the tool's schema leaves the field out
Query = Annotated[
    str, Meta(description='Words, a question, code or an error; "quotes" for an exact phrase', extra={"words": True})
]
Project = Annotated[str, Meta(description="Project path (. for this one) or name")]
Limit = Annotated[int, Meta(ge=1, le=limits.RESULTS, description="Most results")]
Offset = Annotated[int, Meta(ge=0, le=LARGEST, description="Results to skip")]
SessionId = Annotated[str, Meta(description="Session id, or a unique prefix of it", extra={"metavar": "ID"})]


class Request(Struct, kw_only=True, forbid_unknown_fields=True):
    """The arguments of one operation. Its type tells the engine which."""


class Filtered(Request, kw_only=True):
    """A request that can be narrowed to part of the history."""

    project: Project = ""
    source: Annotated[AgentName | None, Meta(description="One agent only")] = None
    since: Annotated[str, Meta(description="ISO date or time, today, yesterday, 3d, 2w", extra={"metavar": "TIME"})] = (
        ""
    )
    until: Annotated[str, Meta(description="Like since; includes its day", extra={"metavar": "TIME"})] = ""
    branch: Annotated[str, Meta(description="Git branch")] = ""


class IndexState(Struct):
    """How far an answer can be trusted to be complete and current."""

    partial: bool = False
    stale: bool = False
    files_done: int = 0
    files_total: int = 0
    reason: str = ""  # why it is stale


class Result(Struct, kw_only=True):
    """What every answer carries beside its own fields."""

    notes: list[str] = []
    index: IndexState = field(default_factory=IndexState)


class Session(Struct, kw_only=True):
    """What names and describes a session in any result."""

    session_id: str
    source: str
    title: str
    project: str
    branch: str
    started: str | None
    updated: str | None
    archived: bool


class Place(Session, kw_only=True):
    """A turn. Inside a subagent run, the session and the turn are the parent's."""

    turn: int
    time: str | None
    agent_id: str | None
    resume: str | None
    withdrawn: bool = False  # the person rewound the session to before it


class Moment(Place, kw_only=True):
    """One message of a turn."""

    cursor: str = ""  # reads on from it


class Listed(Session, kw_only=True):
    """A session with its size and its parent."""

    messages: int
    turn_count: int
    subagents: int
    forked_from: str | None


class Correction(Struct):
    """A word of the query that has no hits, and the word that was searched for in its place."""

    word: str
    correction: str


class Answer(Protocol):
    """What an operation returns: a `Result`, or another struct with the same two fields."""

    notes: list[str]
    index: IndexState
