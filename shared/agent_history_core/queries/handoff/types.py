"""The request and the result of `handoff`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from agent_history_core.queries.common.types import ID_CHARS, IndexState, Project, Request, Session

BRIEF_CHARS = 4000  # about 1,000 tokens
HEADING = "Hand-off from"  # opens a brief. A session whose prompt has it goes on from the session that is named next

# The context is the request that the goal leans on. A reply says little by itself: a go-ahead, an errand or a choice.
# The fullest is the other request with the most of the person's own words.
Role = Literal["goal", "context", "first", "fullest", "request", "reply"]
# The latest full report, a word along the way in an unfinished turn, or an answer that left something open.
Bearing = Literal["report", "progress", "open", "other"]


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
        return f"turn {self.turn}" + (f" of {self.inherited_from[:ID_CHARS]}" if self.inherited_from else "")


class Quote(InTurn, kw_only=True):
    """Something that the person or the agent said."""

    quote: str


class Asked(Quote, kw_only=True):
    """A prompt, or the person's reply inside a turn."""

    replied_to: str = ""  # the agent's proposal or question, if the prompt means little without it
    role: Role = "request"
    led_to_edits: bool = False

    @property
    def is_goal(self) -> bool:
        return self.role in ("goal", "context")

    @property
    def words(self) -> str:
        return f"{self.quote} (after the agent's: {self.replied_to})" if self.replied_to else self.quote


class Answered(Quote, kw_only=True):
    """Something that the agent said before its last words."""

    bearing: Bearing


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
    proposed_at: InTurn | None
    work_followed: bool  # files were edited after the proposal
    is_outdated: bool  # the agent worked on, and closed that turn, without a further update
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
    committed_since: bool
    comment: str = ""  # what the agent said next, if it failed


class Listing(InTurn, kw_only=True):
    """Changed files that git listed, at the turn in which it last did."""

    files: list[str]
    is_partial: bool  # the output was cut, so there are more


class Ending(InTurn, kw_only=True):
    """How the session's last turn stands."""

    finished: bool  # false if it was cut off, got no reply, or still runs
    last_steps: list[str]  # in an unfinished turn, the last things that were done


class HandoffResult(Session, kw_only=True):
    """All that the brief is cut from."""

    last_folder: str  # where the last command ran, if that is outside the project
    goal: str
    requests: list[Asked]  # the first, and the latest, in their order
    request_count: int
    turn_count: int
    instructions: list[Quote]  # the most binding first
    wishes: list[Quote]  # how they said that something should be, the latest first
    plan: Plan | None
    commits: list[Commit]  # the latest, in their order
    commit_count: int
    unpushed: int  # how many of the commits came after the last push
    rebased: bool  # a rebase followed one of the commits
    pull_requests: list[PullRequest]
    uncommitted: list[str]  # edited, and taken in by no commit
    uncommitted_count: int
    edited_earlier: list[str]  # the other edited files, the latest last
    failed_edits: list[str]  # the files that the last turn tried to edit, and never did
    named_by_subagents: list[str]  # in reports of changes, by subagents with no transcript of their own
    changed_by: list[str]  # the commands after the last commit that changed files
    also_listed: Listing | None  # the other changed files, which git listed and no commit took
    last_check: Check | None
    later_check: Check | None  # the last linter or build after that
    whole_suite: Check | None  # the last run of all tests, if the last check ran only some
    failing: list[Check]  # other checks, which failed and were not run again
    last_words: str
    last_words_at: InTurn | None
    earlier_answers: list[Answered]  # in their order
    later_note: Quote | None  # a subagent's report or a recap, after the last words
    ending: Ending | None
    notes: list[str] = []
    index: IndexState = field(default_factory=IndexState)
