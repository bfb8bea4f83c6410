"""The three kinds of lesson. They stand apart, so that a result's type does not import the logic."""

from msgspec import Struct

from agent_history_core.queries.common.curing.cure_types import CureKind
from agent_history_core.queries.common.types import Moment, Place


class Pitfall(Struct, kw_only=True):
    """A failure that independent sessions met, and what cured it."""

    error: str
    failed_command: str
    cure: str  # the commands or edits that did it, from one occurrence
    cure_kind: CureKind
    change: str  # what the cure does otherwise, in a few words
    sessions: int  # the independent ones that met it
    cured: int  # those of them in which this cure was seen to work
    machine_wide: bool  # it is not tied to one project
    projects: list[str]
    evidence: list[Moment]  # one failure for each session, the latest first


class Wording(Place, kw_only=True):
    """Something that the person said, in its place."""

    quote: str


class Rule(Wording, kw_only=True):
    """A standing instruction or a correction, in the clearest of the person's wordings."""

    also_said: list[Wording] = []  # the others, the latest first
    sessions: int = 1  # the independent ones in which it was given


class UsualCommand(Struct, kw_only=True):
    """How a project is tested, linted, built or run."""

    purpose: str  # test, lint, typecheck, format, check, build or run
    command: str  # as it was typed when it passed
    sessions: int  # the independent ones in which it passed
    project: str
    folder: str = ""  # where it ran, below the project
