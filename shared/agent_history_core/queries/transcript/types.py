"""The request and the result of `show`."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, field

from agent_history_core.queries.common.types import LARGEST, NOT_OVER_MCP, IndexState, Listed, Request


class GetSession(Request, kw_only=True):
    """Asks for a page of a session or of its outline, or for one of its turns in full."""

    session_id: Annotated[str, Meta(description="Id or unique prefix, `last` or `current`", extra={"metavar": "ID"})]
    turn: Annotated[int | None, Meta(description="One turn, with outputs and diffs; -1 is the last")] = None
    cursor: Annotated[str, Meta(description="`next` of a page, or a hit's cursor")] = ""
    max_chars: Annotated[int, Meta(ge=100, le=LARGEST, description="Size of a page")] = 8000
    agent_id: Annotated[str, Meta(description="Read this subagent run", extra={"metavar": "ID"})] = ""
    outline: Annotated[bool, Meta(description="A line or two for each turn")] = False
    steps: Annotated[
        bool, Meta(description="Every message in its order, with outputs and diffs", extra_json_schema=NOT_OVER_MCP)
    ] = False


class Command(Struct):
    """A command line and how it ended. Its output is given only for a turn that is read in full."""

    command: str
    exit_code: int | None
    output: str = ""
    # Each of these is there only if it is true.
    stopped: bool | UnsetType = UNSET  # it failed with no exit code, as when it is interrupted
    unsandboxed: bool | UnsetType = UNSET
    refused: bool | UnsetType = UNSET  # it never ran


class Detail(Struct):
    """Anything in a turn that is no prompt, answer or command."""

    kind: str  # diff, tool, note, thought or remark
    name: str
    text: str


class Work(Struct):
    """How much a turn did, which an outline gives in place of the work itself."""

    commands: int
    files: int
    commits: int
    answered: bool  # False if it was cut off or still runs: any `answer` is then a remark on the way


class SubagentRun(Struct):
    """A subagent run, and the start of what it was asked."""

    agent_id: str
    task: str


class Step(Struct, kw_only=True):
    """One message of a turn, whole."""

    kind: str  # prompt, remark, answer, thought, note, command, edit or tool
    cursor: str  # reads on from here
    text: str
    name: str = ""  # of the tool or the note; an edit's action
    path: str = ""
    output: str = ""
    exit_code: int | None = None
    failed: bool = False
    shows_errors: bool = False  # a command's output reports a failure, which its exit code does not
    refused: bool = False  # it never ran
    unsandboxed: bool = False
    compacted: bool = False  # the model's context was compacted after it, or into it
    subagents: list[SubagentRun] = []  # the runs that it began


class Turn(Struct):
    """As much of one turn as the page holds."""

    turn: int
    time: str | None
    prompt: str = ""
    answer: str = ""
    commands: list[Command] = []
    edited: list[str] = []
    details: list[Detail] = []
    continued: bool = False  # it began on the page before
    cut: bool = False  # it goes on at `next`
    compacted: bool = False  # the model's context was compacted in it, or right after it
    branch: str = ""  # on which it ended
    withdrawn: bool = False  # the person rewound the session to before it
    work: Work | None = None  # in an outline only
    steps: list[Step] = []  # if they were asked for, and then in place of the words and the work above
    subagents: list[SubagentRun] = []  # in an outline only


class SessionResult(Listed, kw_only=True):
    """A session and one page of its turns."""

    turns: list[Turn]
    next: str | None
    resume: str | None
    agent_id: str | None
    agents: list[str]
    notes: list[str] = []
    index: IndexState = field(default_factory=IndexState)
    outline: bool = False
