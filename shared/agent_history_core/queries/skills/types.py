"""The request and the result of `skills`."""

from typing import Annotated

from msgspec import Meta, Struct

from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule
from agent_history_core.queries.common.types import Filtered, Limit, Result, Session


class SuggestSkills(Filtered, kw_only=True):
    """Asks for the workflows that recur, or for the draft of one."""

    limit: Limit = 5
    draft: Annotated[
        str, Meta(description="A suggestion's id: return its SKILL.md for review", extra={"metavar": "ID"})
    ] = ""


class SkillCorrection(Struct):
    """The form that a command took once the person had spoken of it."""

    quote: str
    command: str
    folder: str


class SkillStep(Struct, kw_only=True):
    """A command to run, a file to read or to edit, a skill or a tool to call, or a to-do list to make."""

    command: str = ""
    folder: str = ""  # where the command ran, if not in the project's folder
    examples: dict[str, str] = {}  # for each placeholder, its value in one real run
    prints: list[str] = []  # what most runs printed, if it only looks or is the last outward step
    precondition: bool = False  # it looks before anything is changed, and most runs printed `prints`, or nothing
    read: str = ""
    to_do_list: bool = False
    file: str = ""
    lines: list[str] = []  # that most runs added to the file
    changes: list[str] = []  # how a version in the file changed, for each kind of request
    skill: str = ""
    tool: str = ""
    arguments: str = ""  # that most runs gave the skill or the tool
    includes: list[str] = []  # the steps that most runs took in following the skill
    needs: list[str] = []  # the assignments to variables that it uses, where they are no steps
    runs: int  # of those that were compared, the ones that took it
    optional: bool = False
    only_in: str = ""  # the one project in which it was taken, where the workflow has several
    after_go_ahead: bool = False  # in most runs the agent stopped before it, until the person agreed
    question: str = ""  # what the agent said there in a typical run
    outward: bool = False  # it pushes, publishes, deploys or writes to others
    only_if_asked: bool = False  # it is outward, and the request alone often did not lead to it
    asked_for: str = ""  # the person's words, where they had to ask for an edit
    correction: SkillCorrection | None = None


class SkillFailure(Struct):
    """An error that a step met in the runs."""

    step: str
    error: str
    runs: int
    cure: str  # the commands that were seen to get past it; empty if none were
    never_passed: bool = False  # it failed in each run that tried it, and so is not among the steps


class SkillRun(Struct):
    """Where a workflow was carried out."""

    session_id: str
    first_turn: int
    last_turn: int
    request: str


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
    description: str = ""  # for the front matter: what it does, and when to use it
    outline: list[SkillStep] = []  # `steps`, in detail
    check: int | None = None  # the step that shows success, counted from 1
    setbacks: list[SkillFailure] = []  # `failures`, in detail
    pitfalls: list[Pitfall] | None = None  # these two are looked for only with a draft
    rules: list[Rule] | None = None
    existing_command: str = ""  # the slash command with which most runs began
    arguments: list[str] = []  # that it was given
    runs: list[SkillRun] = []  # those that were compared, one for each session of `evidence`


class SkillsResult(Result, kw_only=True):
    """The suggestions, the most useful first, or one of them with its draft."""

    results: list[Skill] = []
    draft: str | None = None
