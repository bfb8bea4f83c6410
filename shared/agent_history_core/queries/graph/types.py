"""The request and the result of `graph`."""

from typing import Annotated

from msgspec import Meta

from agent_history_core.queries.common.types import Filtered, Limit, Place, Result


class SearchGraph(Filtered, kw_only=True):
    """Asks for the sessions that share rare entities with a subject."""

    query: Annotated[str, Meta(description="A problem, topic, file, command or error", extra={"words": True})]
    limit: Limit = 5


class Relative(Place, kw_only=True):
    """A related session, with the entities that link it to the query."""

    score: float
    problem: str
    why: list[str]
    related: list[str]
    text_match: bool


class GraphResult(Result, kw_only=True):
    """The related sessions, the closest first."""

    results: list[Relative] = []
