"""The request and the result of `handoff`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from agent_history_core.queries.common.types import IndexState, Project, Request, Session

BRIEF_CHARS = 4000  # about 1,000 tokens
HEADING = "Hand-off from"  # opens a brief. A session whose prompt has it goes on from the session that is named next
IN_REPLY = "in reply to"
_ID_CHARS = 13

Role = Literal["goal", "context", "other"]  # the context is the request that the goal leans on


class Handoff(Request, kw_only=True):
    """Asks for the brief of one session."""

    session_id: Annotated[
        str, Meta(description="Session id, last or current", extra={"metavar": "ID", "positional": True})
    ] = "last"
    project: Project = ""


class InTurn(Struct, kw_only=True):
    """Where something stands in the session, or in the earlier one that the session goes on from."""

    turn: int
    inherited_from: str | None = None  # the id of that earlier session

    @property
    def label(self) -> str:
        return f"turn {self.turn}" + (f" of {self.inherited_from[:_ID_CHARS]}" if self.inherited_from else "")


class Quote(InTurn, kw_only=True):
    """Something that the person or the agent said."""

    quote: str


class Asked(Quote, kw_only=True):
    """A prompt, or the person's reply inside a turn."""

    accepted: str = ""  # the agent's proposal, if the prompt takes one up
    answer: str = ""  # how the closing answer of its turn begins
    role: Role = "other"

    @property
    def words(self) -> str:
        return f"{self.quote} ({IN_REPLY}: {self.accepted})" if self.accepted else self.quote


class Step(Struct):
    """An item of the agent's to-do list."""

    text: str
    state: str


class Plan(InTurn, kw_only=True):
    """The latest plan, at the turn in which it last changed."""

    steps: list[Step]
    left: list[str]
    proposal: str
    predates_goal: bool  # it was last touched before the goal was asked for
    approved: bool  # false if the proposal was put forward and not accepted in this session


class Commit(InTurn, kw_only=True):
    """A commit that the session made."""

    hash: str  # empty if git never printed it
    subject: str
    branch: str  # empty if git did not name it


class PullRequest(InTurn, kw_only=True):
    """A pull request, and the last thing that the session did to it."""

    number: int | None
    url: str
    action: str


class Check(InTurn, kw_only=True):
    """A run of tests, a linter or a build."""

    command: str
    passed: bool | None  # null if the transcript does not show how it ended
    output: str  # why it failed; or without a verdict, the end of what it printed
    edited_since: bool


class Ending(InTurn, kw_only=True):
    """How the session's last turn stands."""

    finished: bool  # false if it was cut off, got no reply, or still runs
    last_step: str  # in an unfinished turn, the last thing that was done


class HandoffResult(Session, kw_only=True):
    """All that the brief is cut from."""

    goal: str
    requests: list[Asked]  # the first, and the latest, in their order
    turn_count: int
    instructions: list[Quote]  # the most binding first
    plan: Plan | None
    commits: list[Commit]  # the latest, in their order
    commit_count: int
    unpushed: int  # how many of the commits came after the last push
    rebased: bool  # a rebase followed one of the commits
    pull_requests: list[PullRequest]
    uncommitted: list[str]  # edited after the last commit
    uncommitted_count: int
    failed_edits: list[str]  # the files that the last turn tried to edit, and never did
    changed_by: list[str]  # the commands after the last commit that changed files
    also_in_status: list[str]  # the other files that `git status` last listed
    last_check: Check | None
    later_check: Check | None  # the last linter or build after that
    failing: list[Check]  # other checks, which failed and were not run again
    last_words: str
    last_words_at: InTurn | None
    earlier_answer: Quote | None  # the answer to the goal, if the last words are not that
    ending: Ending | None
    notes: list[str] = []
    index: IndexState = field(default_factory=IndexState)
