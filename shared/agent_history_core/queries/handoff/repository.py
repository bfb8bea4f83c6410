"""What became of the work in git: its commits and pull requests."""

from typing import Any

from agent_history_core.extract import git
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.extract.text import one_line
from agent_history_core.index.projections import commits
from agent_history_core.queries.common.progress.commit_state import CommitState
from agent_history_core.queries.handoff.changed_files import file_fields
from agent_history_core.queries.handoff.timeline import Timeline
from agent_history_core.queries.handoff.types import Commit, PullRequest
from agent_history_core.sources.events import Kind, Message

_LISTED = 50
_SUBJECT_CHARS = 200


def repository_fields(timeline: Timeline) -> dict[str, Any]:
    """The fields of a `HandoffResult` that tell of git."""
    messages = [message for message, _ in timeline.deeds]
    while messages and messages[-1].kind is Kind.COMMAND and not (messages[-1].settled or messages[-1].output):
        messages.pop()  # it may never have run
    state = CommitState(messages, timeline.session.project)
    positions = {commit: position for position, commit in git.commits_among(messages)}
    made = [
        Commit(
            **timeline.place(timeline.deeds[positions[commit]].ref),
            hash=state.standing.latest_form(commit).hash,
            branch=commit.branch,
            subject=one_line(state.standing.latest_form(commit).subject, _SUBJECT_CHARS),
        )
        for commit in state.commits[-_LISTED:]
    ]
    after_first_commit = messages[positions[state.commits[0]] + 1 :] if made else []
    return {
        "commits": made,
        "commit_count": len(state.commits),
        "unpushed": state.unpushed,
        "rebased": any(map(_rebases, after_first_commit)),
        "pull_requests": _pull_requests(timeline)[-_LISTED:],
        **file_fields(timeline, state.uncommitted, positions[state.commits[-1]] if made else None),
    }


def _pull_requests(timeline: Timeline) -> list[PullRequest]:
    """Two repositories may each have one of the same number."""
    found: list[PullRequest] = []
    for row in commits.pull_requests_in_blocks(timeline.history.snapshot, (ref.id for ref in timeline.blocks)):
        number, url, _, action = row.pull_request
        for known in reversed(found):
            if (known.number or 0) == number and (not url or known.url in ("", url)):
                found.remove(known)
                url = url or known.url
                break
        found.append(PullRequest(**timeline.place(row.ref), number=number or None, url=url, action=action))
    return found


def _rebases(run: Message) -> bool:
    calls = [] if run.failed else calls_of(run, "git")
    return any(call.subcommand == "rebase" or (call.subcommand == "pull" and call.has("--rebase")) for call in calls)
