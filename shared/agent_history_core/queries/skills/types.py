"""The request and the result of `skills`."""

from typing import Annotated

from msgspec import Meta, Struct

from agent_history_core.queries.common.types import Filtered, Limit, Result, Session


class SuggestSkills(Filtered, kw_only=True):
    """Asks for the workflows that recur, or for the draft of one."""

    limit: Limit = 5
    draft: Annotated[
        str, Meta(description="A suggestion's id: return its SKILL.md for review", extra={"metavar": "ID"})
    ] = ""


class Skill(Struct):
    """A workflow worth writing down, with the sessions that followed it."""

    id: str
    slug: str
    title: str
    confidence: float
    when_to_use: list[str]
    why: str
    steps: list[str]
    failures: list[str]
    sessions: int
    agents: list[str]
    evidence: list[Session]


class SkillsResult(Result, kw_only=True):
    """The suggestions, the surest first, or one of them with its draft."""

    results: list[Skill] = []
    draft: str | None = None
