"""The request and the result of `forget`."""

from typing import Annotated

from msgspec import Meta

from agent_history_core.queries.common.types import Request, Result, SessionId


class Forget(Request, kw_only=True):
    """Asks that a session be forgotten, or no longer be."""

    session_id: SessionId
    undo: Annotated[bool, Meta(description="Index the session again, if its transcript still exists")] = False


class ForgetResult(Result, kw_only=True):
    """The session that the id named, and whether it is now forgotten."""

    session_id: str
    source: str
    forgotten: bool
    only_copy: bool = False  # some of it was left in no transcript, so an undo cannot bring that back
