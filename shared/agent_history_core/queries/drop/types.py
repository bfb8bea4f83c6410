"""The request and the result of `drop`."""

from typing import Annotated

from msgspec import Meta

from agent_history_core.queries.common.types import Request, Result


class Drop(Request, kw_only=True):
    """Asks that all that was indexed from a home be removed, as if its agent had deleted it."""

    path: Annotated[str, Meta(min_length=1, description="The folder, as `status` names it")]


class DropResult(Result, kw_only=True):
    """The home that the path named, and how many transcripts it had in the index."""

    path: str
    files_removed: int
