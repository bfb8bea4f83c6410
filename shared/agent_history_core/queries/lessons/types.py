"""The request and the result of `lessons`."""

from typing import Annotated

from msgspec import Meta

from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule, UsualCommand
from agent_history_core.queries.common.types import Request, Result

EVERY_PROJECT = "*"


class ProjectLessons(Request, kw_only=True):
    """Asks what history teaches about one project, or about all."""

    project: Annotated[str, Meta(description=f"Project path or name; {EVERY_PROJECT} for all")] = ""
    limit: Annotated[Annotated[int, Meta(ge=1)] | None, Meta(description="Most of each kind")] = None


class LessonsResult(Result, kw_only=True):
    """The lessons of each kind, the weightiest first."""

    project: str | None = None  # none if they are those of all projects
    pitfalls: list[Pitfall] = []
    rules: list[Rule] = []
    commands: list[UsualCommand] = []
    pitfall_count: int = 0  # before the cut to the limit, like the next two
    rule_count: int = 0
    command_count: int = 0
