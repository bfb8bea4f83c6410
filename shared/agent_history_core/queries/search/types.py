"""The request and the result of `search`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from agent_history_core.queries.common.types import (
    NOT_OVER_MCP,
    Correction,
    Filtered,
    Limit,
    Offset,
    Place,
    Query,
    Result,
)
from agent_history_core.system import limits

Rewordings = Annotated[
    list[str],
    Meta(
        max_length=limits.REWORDINGS,
        description="Rewordings, as the conversation may have put it",
        extra={"metavar": "TEXT"},
    ),
]


class Search(Filtered, kw_only=True):
    """Asks for the sessions, or one session's turns, that best match a text."""

    query: Query
    session: Annotated[str, Meta(description="Search inside this session only", extra={"metavar": "ID"})] = ""
    limit: Limit = 5
    offset: Offset = 0
    also: Rewordings = []
    said_by: Annotated[Literal["user", "agent"] | None, Meta(description="Only this side's words")] = None
    unfinished: Annotated[
        bool, Meta(description="The query is being typed: complete its last word", extra_json_schema=NOT_OVER_MCP)
    ] = False


class Quotation(Struct, kw_only=True):
    """A passage of a hit's session, word for word."""

    turn: int
    text: str
    cursor: str  # reads on from here
    kind: str  # as in `matched_in`
    cut: bool = False  # its message has more
    later: bool = False  # it comes after the best passage, and may change what that one says
    withdrawn: bool = False  # its turn was taken back

    @property
    def is_prose(self) -> bool:
        return self.kind in ("prompt", "remark", "answer", "thought", "note")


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
    passages: list[Quotation] = []  # in the session's order
    detailed: bool = False  # they were chosen from the whole session. Otherwise there is just the excerpt


class SearchResult(Result, kw_only=True):
    """One page of hits, the best first."""

    results: list[Hit] = []
    corrections: list[Correction] = []
    next_offset: int | None = None
    confidence: Literal["strong", "weak"] = "weak"
    missing: list[str] = []  # the query's words that the best hit lacks
