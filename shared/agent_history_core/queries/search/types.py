"""The request and the result of `search`."""

from typing import Annotated

from msgspec import Meta

from agent_history_core.queries.common.types import Correction, Filtered, Limit, Offset, Place, Query, Result


class Search(Filtered, kw_only=True):
    """Asks for the sessions, or one session's turns, that best match a text."""

    query: Query
    session: Annotated[str, Meta(description="Search inside this session only", extra={"metavar": "ID"})] = ""
    limit: Limit = 5
    offset: Offset = 0


class Hit(Place, kw_only=True):
    """A turn that matched, with what was asked and answered there."""

    score: float
    problem: str
    solution: str
    excerpt: str
    matched_in: str
    matches: list[str]  # the excerpt's words that matched
    cursor: str  # reads on from the excerpt
    commands: list[str]


class SearchResult(Result, kw_only=True):
    """One page of hits, the best first."""

    results: list[Hit] = []
    corrections: list[Correction] = []
    next_offset: int | None = None
