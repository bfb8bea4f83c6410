"""What became of the work in git: its commits and pull requests, and the files that changed after the last commit."""

import re
from typing import Any

from agent_history_core.extract import git, paths
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.extract.text import one_line
from agent_history_core.index.projections import commits
from agent_history_core.queries.common.progress.commit_state import CommitState
from agent_history_core.queries.handoff.shell_changes import changing_steps
from agent_history_core.queries.handoff.timeline import Timeline
from agent_history_core.queries.handoff.types import Commit, PullRequest
from agent_history_core.sources.events import Kind, Message

_LISTED = 50
_SUBJECT_CHARS = 200
_COMMAND_CHARS = 80
_SHORT_STATUS = re.compile(r"^(?:[MADRCU][ MDU]| ?[MD]|\?\?) (?:\S+ -> )?(\S+)$", re.MULTILINE)
_LONG_STATUS = re.compile(r"^\s{0,9}(?:modified|new file|deleted|renamed|both \w+): +(?:\S+ -> )?(\S+)$", re.MULTILINE)
_CHANGING_THE_STATUS = ("commit", "stash", "restore", "checkout", "reset", "clean", "rebase", "merge")


def repository_fields(timeline: Timeline) -> dict[str, Any]:
    """The fields of a `HandoffResult` that tell of git."""
    messages = [message for message, _ in timeline.deeds]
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
    after_last_commit = messages[positions[state.commits[-1]] + 1 :] if made else messages
    edited = state.uncommitted
    others = [path for path in _last_status(messages) if not any(paths.is_within(known, path) for known in edited)]
    return {
        "commits": made,
        "commit_count": len(state.commits),
        "unpushed": state.unpushed,
        "rebased": any(map(_rebases, after_first_commit)),
        "pull_requests": _pull_requests(timeline)[-_LISTED:],
        "uncommitted": edited[-_LISTED:],
        "uncommitted_count": len(edited),
        "failed_edits": _failed_edits(timeline)[-_LISTED:],
        "changed_by": _changing_commands(after_last_commit)[-_LISTED:],
        "also_in_status": others[:_LISTED],
    }


def _pull_requests(timeline: Timeline) -> list[PullRequest]:
    latest: dict[int, PullRequest] = {}
    for row in commits.pull_requests_in_blocks(timeline.history.snapshot, (ref.id for ref in timeline.blocks)):
        number, url, _, action = row.pull_request
        known = latest.pop(number, None)
        url = url or (known.url if known else "")
        latest[number] = PullRequest(**timeline.place(row.ref), number=number or None, url=url, action=action)
    return list(latest.values())


def _rebases(run: Message) -> bool:
    calls = [] if run.failed else calls_of(run, "git")
    return any(call.subcommand == "rebase" or (call.subcommand == "pull" and call.has("--rebase")) for call in calls)


def _failed_edits(timeline: Timeline) -> list[str]:
    last_turn = {ref for turn in timeline.turns[-1:] for ref in turn}
    edits = [message for message, ref in timeline.deeds if message.kind is Kind.EDIT and ref in last_turn]
    never_done = {edit.path for edit in edits} - {edit.path for edit in edits if not edit.failed}
    return sorted(paths.relative(path, timeline.session.project) for path in never_done)


def _changing_commands(messages: list[Message]) -> list[str]:
    """Without those before a `git status` that found nothing."""
    found: list[str] = []
    for run in messages:
        if run.kind is Kind.COMMAND:
            found += [one_line(step, _COMMAND_CHARS) for step in changing_steps(run.text)]
            if _shows_clean(run):
                found = []
    return list(dict.fromkeys(found))


def _shows_clean(run: Message) -> bool:
    calls = calls_of(run, "git")
    return bool(calls) and calls[-1].subcommand == "status" and run.exit_code == 0 and not _listed_by(run)


def _listed_by(status: Message) -> list[str]:
    return list(dict.fromkeys(_LONG_STATUS.findall(status.output) or _SHORT_STATUS.findall(status.output)))


def _last_status(messages: list[Message]) -> list[str]:
    """The files that `git status` last listed, unless git changed them since. It sees what a shell or a person did."""
    for run in reversed(messages):
        for call in reversed(calls_of(run, "git")):
            if call.subcommand in _CHANGING_THE_STATUS:
                return []
            if call.subcommand == "status":
                return _listed_by(run)
    return []
