"""Describing a finding: its place, its request, its reason, its diff and its commit."""

from agent_history_core.extract import git
from agent_history_core.extract.diffs import KEPT, REMOVED
from agent_history_core.extract.here_documents import here_documents
from agent_history_core.extract.prose import quoted
from agent_history_core.extract.text import one_line
from agent_history_core.index.projections.commits import CommitRow
from agent_history_core.queries.blame.findings import Finding
from agent_history_core.queries.blame.hunks import as_diff, hunk
from agent_history_core.queries.blame.reasons import REASON_CHARS, Change, reason_for
from agent_history_core.queries.blame.session_commits import SessionCommits
from agent_history_core.queries.blame.types import BlamedCommit, Origin
from agent_history_core.queries.common.editing.edit_texts import EditText, last_reading
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.requests_made import request_behind
from agent_history_core.queries.common.style import count

_REQUEST_CHARS = 500
_PROPOSAL_CHARS = 900
_COMMAND_CHARS = 160
_NEAR = 3  # the lines this close to the target are those that a reason should speak of


def described(history: History, finding: Finding) -> Origin:
    edit, commit, row = finding.edit, finding.commit, finding.row
    is_certain, undoing = finding.is_in_commit, None
    if edit and not commit:
        session = SessionCommits(history, row.ref.session)
        commit, is_certain = session.holder(edit.row, finding.focus) or (None, False)
        finding = finding._replace(is_whole_commit=is_certain and session.is_one_turns_work(edit.row))
        undoing = session.work.fate(edit).undone_by if not finding.lines else None
    request = request_behind(history, row.ref, row.position, _REQUEST_CHARS, _PROPOSAL_CHARS)
    origin = Origin(
        **history.place(row.ref, row.time),
        role=finding.role,
        request=request.text,
        go_ahead=request.go_ahead,
        proposed=request.is_proposal,
        commit=_commit(history, commit, is_certain) if commit else None,
        undone_in=history.place(undoing.ref)["turn"] if undoing else None,
        commands=[one_line(command, _COMMAND_CHARS) for command in finding.commands],
        lines=list(finding.lines),
        other_paths=list(finding.other_paths),
        pull_request=_pull_request(finding.pull_request.pull_request) if finding.pull_request else "",
    )
    body = git.commit_body(history.messages(commit.ref.id)[commit.position], commit.commit) if commit else ""
    if edit:
        shown = edit if finding.focus else _against_the_old_file(history, edit)
        _add_the_edit(history, origin, shown, finding, body if is_certain else "")
    else:
        origin.reason = quoted(body, REASON_CHARS)
        origin.reason_from = "commit" if origin.reason else None
    if description := _description(history, finding):
        origin.reason, origin.reason_from = quoted(description, REASON_CHARS), "pull request"
    return origin


def _description(history: History, finding: Finding) -> str:
    """The text that a command gave to the pull request which it opened."""
    if finding.role != "opened" or not finding.pull_request:
        return ""
    opening = history.messages(finding.pull_request.ref.id)[finding.pull_request.position]
    calls = [call for call in git.calls_of(opening, "gh", "glab") if call.has("create")]
    if len(calls) != 1:
        return ""
    given = calls[0].value("b", "--body") or calls[0].value("d", "--description")
    if given and not given.startswith("$"):
        return given
    return next(
        (body for line, body in here_documents(opening.text) if "--body" in line or "--description" in line), ""
    )


def _against_the_old_file(history: History, edit: EditText) -> EditText:
    """An edit that wrote a whole file anew, as a change to the text that the agent had read."""
    old = last_reading(history, edit.row) if edit.is_whole_file and edit.row.action == "update" else ""
    compared = EditText(edit.row, REMOVED + old.replace("\n", "\n" + REMOVED) + "\n" + edit.diff)
    is_mostly_kept = 2 * sum(line.sign == KEPT for line in compared.lines) > old.count("\n") + 1
    return compared if old and is_mostly_kept else edit


def _add_the_edit(history: History, origin: Origin, edit: EditText, finding: Finding, commit_body: str) -> None:
    shown = hunk(edit.lines, finding.focus, finding.lasting if edit is finding.edit else ())
    nearest = [index for index in shown if not finding.focus or min(abs(index - at) for at in finding.focus) <= _NEAR]
    changed = "\n".join(edit.lines[index].text for index in nearest if edit.lines[index].sign != KEPT)
    origin.path = edit.row.path
    origin.diff = as_diff(edit.lines, shown, finding.focus)
    if finding.other_edits:
        origin.diff += f"\n… and {count(finding.other_edits, 'more edit')} in this turn"
    target = "\n".join(edit.lines[index].text for index in finding.focus[:_NEAR])
    change = Change(edit.row, changed, target, commit_body, finding.first_edit, finding.is_whole_commit)
    origin.reason, origin.reason_from = reason_for(history, change)


def _commit(history: History, row: CommitRow, is_certain: bool) -> BlamedCommit:
    commit = row.commit
    return BlamedCommit(commit.hash, commit.subject, commit.branch, history.place(row.ref)["turn"], is_certain)


def _pull_request(pull_request: git.PullRequest) -> str:
    name = pull_request.url or f"#{pull_request.number}"
    return f"{name} {pull_request.title}".strip()
