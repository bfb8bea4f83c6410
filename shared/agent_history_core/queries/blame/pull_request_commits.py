"""Which of a session's commits belong to a pull request that it opened."""

from agent_history_core.extract import git
from agent_history_core.index.projections import commits as commits_table
from agent_history_core.index.projections.commits import CommitRow, PullRequestRow
from agent_history_core.queries.blame.session_commits import SessionCommits
from agent_history_core.queries.common.editing.undoing import is_before
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Message


def commits_of(history: History, session: SessionCommits, opening: PullRequestRow) -> list[CommitRow]:
    """Those on its branch: that which the command names, or else that of the last commit in its folder."""
    calls = git.calls_of(history.messages(opening.ref.id)[opening.position], "gh", "glab")
    named = next(filter(None, (call.value("H", "--head").rpartition(":")[2] for call in calls)), "")
    acts = commits_table.pull_requests_in_blocks(history.snapshot, [ref.id for ref in session.work.blocks])
    leading_up = _leading_up(session, opening, named, acts)
    branch = named or next((row.commit.branch for row in reversed(leading_up) if row.commit.branch), "")
    own = [row for row in leading_up if row.commit.branch in (branch, "") and row in session.commits]
    if not own:
        return []
    return own + _follow_ups(history, session, opening, branch or history.place(opening.ref)["branch"], acts)


def _leading_up(
    session: SessionCommits, opening: PullRequestRow, named: str, acts: list[PullRequestRow]
) -> list[CommitRow]:
    """The commits before a pull request, and since the one before it. Those that were redone still tell the branch."""
    earlier = [row for row in session.work.commits if is_before(row, opening)]
    here = [row for row in earlier if session.repository_of(row) == session.repository_of(opening)]
    fitting = [row for row in here or earlier if not named or row.commit.branch in (named, "")]
    openings = [act for act in acts if act.pull_request.action == "opened" and act != opening]
    previous = [other for other in openings if fitting and is_before(other, fitting[-1])][-1:]
    return [row for row in fitting if not any(is_before(row, other) for other in previous)]


def _follow_ups(
    history: History, session: SessionCommits, opening: PullRequestRow, branch: str, acts: list[PullRequestRow]
) -> list[CommitRow]:
    """The commits on its branch after it was opened, until it is merged or closed."""
    later_acts = acts[acts.index(opening) + 1 :]
    endings = [act for act in later_acts if act.pull_request.number in (opening.pull_request.number, 0)]

    def follows(row: CommitRow) -> bool:
        if row.commit.branch:
            return row.commit.branch == branch and all(is_before(row, act) for act in endings)
        is_on_branch = bool(branch) and history.place(row.ref)["branch"] == branch  # by the end of its turn
        has_switched = any(_switches(run.message) for run in session.work.runs_between(opening, row))
        return is_on_branch and not has_switched and all(is_before(row, act) for act in later_acts)

    later = (row for row in session.commits if not is_before(row, opening))
    return [row for row in later if session.repository_of(row) == session.repository_of(opening) and follows(row)]


def _switches(run: Message) -> bool:
    calls = git.calls_of(run, "git")
    return any(call.subcommand in ("switch", "checkout") and not call.has("--", "--ours", "--theirs") for call in calls)
