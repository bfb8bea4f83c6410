"""The request and the result of `recent`."""

from typing import Annotated

from msgspec import Meta, Struct

from agent_history_core.queries.common.types import Filtered, Result, Session
from agent_history_core.system import limits


class RecentWork(Filtered, kw_only=True):
    """Asks for a summary of the work in a period."""

    limit: Annotated[int, Meta(ge=1, le=limits.RESULTS, description="Most sessions")] = 20


class PullRequest(Struct):
    """A pull request, and the last thing that a session did to it."""

    number: int  # 0 if the transcript does not show it
    url: str
    title: str
    state: str  # viewed, commented, updated, opened, merging (asked for, with no result on record), closed or merged
    session_id: str
    draft: bool = False


class Earlier(Struct):
    """A request before the last answer, and how it was answered."""

    turn: int
    request: str  # empty for the session's first goal, and for a go-ahead whose answer explains itself
    answer: str
    edits: int
    committed: bool  # a commit followed, before a later request led to edits


class Work(Session, kw_only=True):
    """What one session did in the period, and what it left open."""

    goals: list[str]
    outcome: str
    files: list[str]
    commits: list[str]
    failing: list[str]
    unanswered: list[str]
    goals_total: int = 0
    files_total: int = 0
    commits_total: int = 0
    worktree: str = ""  # the session's folder, if that is a worktree of the project
    continues: str = (
        ""  # the session that it was forked from, if that is on record and so has the turns that they share
    )
    subagents_only: bool = False  # the transcript of the session itself is missing, so theirs are quoted
    outcome_turn: int | None = None  # set if the session has other requests, or goes on after it
    outcome_request: str = ""  # what the outcome answers, unless that is the first goal or a go-ahead
    earlier: list[Earlier] = []
    earlier_total: int = 0
    pull_requests: list[PullRequest] = []
    viewed: list[PullRequest] = []  # those that it only looked at, as for a review
    unconfirmed_commits: int = 0  # commands that were to commit, but ran in the background or were cut off
    other_commits: list[str] = []  # made meanwhile by a script, a teammate or the person
    issues: list[str] = []  # those that it opened
    releases: list[str] = []
    pushed: bool = False
    unpushed: int = 0  # how many of the commits no push followed
    uncommitted: list[str] = []
    uncommitted_total: int = 0
    unlisted_changes: bool = False  # a command or a subagent may have changed more files than those
    steps_left: list[str] = []
    steps_left_total: int = 0
    failing_reasons: dict[str, str] = {}  # for each failing command, the line of its output that says why
    open: list[str] = []  # what else is unfinished
    blocked: list[str] = []  # what stood in the way


class ProjectWork(Struct):
    """One project's sessions, the latest first."""

    project: str
    sessions: list[Work]


class RecentResult(Result, kw_only=True):
    """The period's work, by project and by day."""

    projects: list[ProjectWork] = []
    total: int = 0
    since: str | None = None
    activity: dict[str, int] = {}  # turns for each day in the caller's zone
    pull_requests: list[PullRequest] = []  # of all the sessions shown
