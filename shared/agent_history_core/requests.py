"""What can be asked. The MCP schemas and the CLI's flags are both made from these."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from agent_history_core import limits

_LARGEST = 1 << 40
Query = Annotated[str, Meta(description='Words, a question, code or an error; "quotes" for an exact phrase')]
Project = Annotated[str, Meta(description="Project path (. for this one) or name")]
Limit = Annotated[int, Meta(ge=1, le=limits.RESULTS, description="Most results")]
Offset = Annotated[int, Meta(ge=0, le=_LARGEST, description="Results to skip")]
SessionId = Annotated[str, Meta(description="Session id, or a unique prefix of it")]


class Request(Struct, kw_only=True, forbid_unknown_fields=True):
    pass


class Filtered(Request, kw_only=True):
    project: Project = ""
    source: Annotated[Literal["claude", "codex"] | None, Meta(description="One agent only")] = None
    since: Annotated[str, Meta(description="ISO date or time, today, yesterday, 3d, 2w")] = ""
    until: Annotated[str, Meta(description="Like since; includes its day")] = ""
    branch: Annotated[str, Meta(description="Git branch")] = ""


class Search(Filtered, kw_only=True):
    query: Query
    session: Annotated[str, Meta(description="Search inside this session only")] = ""
    limit: Limit = 5
    offset: Offset = 0


class SearchGraph(Filtered, kw_only=True):
    query: Annotated[str, Meta(description="A problem, topic, file, command or error")]
    limit: Limit = 5


class SuggestSkills(Filtered, kw_only=True):
    limit: Limit = 5
    draft: Annotated[str, Meta(description="A suggestion's id: return its SKILL.md for review")] = ""


class ListSessions(Filtered, kw_only=True):
    limit: Limit = 20
    offset: Offset = 0


class GetSession(Request, kw_only=True):
    session_id: SessionId
    turn: Annotated[int | None, Meta(description="Read this turn only, with its outputs and diffs")] = None
    cursor: Annotated[str, Meta(description="Where to go on: `next` of a page, or a hit's cursor")] = ""
    max_chars: Annotated[int, Meta(ge=100, le=_LARGEST, description="Size of a page")] = 8000
    agent_id: Annotated[str, Meta(description="Read this subagent run of the session")] = ""


class Refresh(Request, kw_only=True):
    rebuild: Annotated[bool, Meta(description="Read every transcript again")] = False


class FindFix(Request, kw_only=True):
    error: Annotated[str, Meta(description="The error message or the whole traceback")]
    project: Project = ""
    limit: Limit = 3


class FileHistory(Request, kw_only=True):
    path: Annotated[str, Meta(description="Absolute or relative path, or a file name")]
    project: Project = ""
    limit: Limit = 10


class RecentWork(Filtered, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=limits.RESULTS, description="Most sessions")] = 20


class Status(Request, kw_only=True):
    verify: Annotated[bool, Meta(description="Check the database, and the index against every transcript")] = False


class Forget(Request, kw_only=True):
    session_id: SessionId
    undo: Annotated[bool, Meta(description="Index the session again, if its transcript still exists")] = False
