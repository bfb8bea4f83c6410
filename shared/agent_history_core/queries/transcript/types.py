"""The request and the result of `show`."""

from typing import Annotated

from msgspec import Meta, Struct, field

from agent_history_core.queries.common.types import LARGEST, IndexState, Listed, Request, SessionId


class GetSession(Request, kw_only=True):
    """Asks for a page of a session, or for one of its turns in full."""

    session_id: SessionId
    turn: Annotated[int | None, Meta(description="Read this turn only, with its outputs and diffs")] = None
    cursor: Annotated[str, Meta(description="Where to go on: `next` of a page, or a hit's cursor")] = ""
    max_chars: Annotated[int, Meta(ge=100, le=LARGEST, description="Size of a page")] = 8000
    agent_id: Annotated[str, Meta(description="Read this subagent run of the session", extra={"metavar": "ID"})] = ""


class Command(Struct):
    """A command line and how it ended. Its output is given only for a turn that is read in full."""

    command: str
    exit_code: int | None
    output: str = ""


class Detail(Struct):
    """Anything in a turn that is no prompt, answer or command."""

    kind: str  # diff, tool, note, thought or remark
    name: str
    text: str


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


class SessionResult(Listed, kw_only=True):
    """A session and one page of its turns."""

    turns: list[Turn]
    next: str | None
    resume: str | None
    agent_id: str | None
    agents: list[str]
    notes: list[str] = []
    index: IndexState = field(default_factory=IndexState)
