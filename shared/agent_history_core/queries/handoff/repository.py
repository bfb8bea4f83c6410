"""What became of the work in git: its commits and pull requests, and the files that changed after the last commit."""

from typing import Any

from agent_history_core.extract import git, paths
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.extract.git.staging import lists_changes
from agent_history_core.extract.text import one_line
from agent_history_core.index.projections import commits
from agent_history_core.queries.common.progress.commit_state import CommitState
from agent_history_core.queries.handoff.shell_changes import changing_steps
from agent_history_core.queries.handoff.shortening import by_its_ends
from agent_history_core.queries.handoff.timeline import Entry, Timeline
from agent_history_core.queries.handoff.types import Commit, Listing, PullRequest
from agent_history_core.queries.handoff.working_tree import is_partial, listed_changes
from agent_history_core.sources.events import Kind, Message

_LISTED = 50
_SUBJECT_CHARS = 200
_COMMAND_CHARS = 80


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
    after_last_commit = timeline.deeds[positions[state.commits[-1]] + 1 :] if made else timeline.deeds
    edited = state.uncommitted
    return {
        "commits": made,
        "commit_count": len(state.commits),
        "unpushed": state.unpushed,
        "rebased": any(map(_rebases, after_first_commit)),
        "pull_requests": _pull_requests(timeline)[-_LISTED:],
        "uncommitted": edited[-_LISTED:],
        "uncommitted_count": len(edited),
        "edited_earlier": [path for path in _edited(timeline) if made and path not in edited][-_LISTED:],
        "failed_edits": _failed_edits(timeline, after_last_commit)[-_LISTED:],
        "changed_by": _changing_commands(after_last_commit, timeline.session.project)[-_LISTED:],
        "also_listed": _also_listed(timeline, edited),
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


def _edited(timeline: Timeline) -> list[str]:
    """Each file at the place of its latest edit."""
    edits = [message for message, _ in reversed(timeline.deeds) if message.kind is Kind.EDIT and not message.failed]
    return list(dict.fromkeys(paths.relative(edit.path, timeline.session.project) for edit in edits))[::-1]


def _failed_edits(timeline: Timeline, deeds: list[Entry]) -> list[str]:
    last_turn = {ref for turn in timeline.turns[-1:] for ref in turn}
    edits = [message for message, ref in deeds if message.kind is Kind.EDIT and ref in last_turn]
    tried = [(paths.relative(edit.path, timeline.session.project), edit.failed) for edit in edits]
    return sorted({path for path, _ in tried} - {path for path, failed in tried if not failed})


def _changing_commands(deeds: list[Entry], project: str) -> list[str]:
    """Without those before a `git status` that found nothing."""
    found: list[str] = []
    for entry in deeds:
        if entry.message.kind is Kind.COMMAND:
            steps = [
                step.replace(f"{project}/", "") if project else step for step in changing_steps(entry.message.text)
            ]
            found += [by_its_ends(step, _COMMAND_CHARS) for step in steps]
            if lists_changes(entry.message) and not listed_changes([entry], ""):
                found = []
    return list(dict.fromkeys(found))


def _also_listed(timeline: Timeline, edited: list[str]) -> Listing | None:
    listed = listed_changes(timeline.deeds, timeline.session.project)
    others = [path for path in listed if not any(known.endswith(path.removeprefix(".../")) for known in edited)]
    if not others:
        return None
    latest = max((listed[path] for path in others), key=lambda entry: entry.ref.started)
    return Listing(**timeline.place(latest.ref), files=others, is_partial=is_partial(latest.message))
