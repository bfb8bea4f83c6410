"""file_history: which sessions changed a file, a folder or some lines, when, and for what request?"""

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.queries.common.editing.disk_lines import NoSuchFileError, line_range
from agent_history_core.queries.common.editing.file_edits import FileEdits
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.query_text import checked
from agent_history_core.queries.common.requests_made import request_behind
from agent_history_core.queries.file_history.lines import edits_of_lines
from agent_history_core.queries.file_history.types import Change, FileHistory, FileResult, PathKind

_REQUEST_CHARS = 300
_PROPOSAL_CHARS = 700


def file_history(history: History, request: FileHistory, caller: Caller) -> FileResult:
    given = checked("path", request.path)
    files = FileEdits(history, request.project, caller)
    found, kind = _edits(files, given)
    turns: dict[tuple[int, int, str], list[EditRow]] = {}
    for edit in sorted(found, key=lambda edit: (edit.ref.seq, edit.position)):
        path = "" if kind == "folder" else files.main_path(edit)
        turns.setdefault((edit.ref.file, edit.ref.turn, path), []).append(edit)

    def recency(edits: list[EditRow]) -> tuple[object, ...]:
        first, last = edits[0], edits[-1]
        return last.time, first.ref.sid, first.ref.order, files.main_path(first)

    latest = sorted(turns.values(), key=recency, reverse=True)
    changes = [_change(history, edits) for edits in latest[: request.limit]]
    return FileResult(results=changes, total=len(latest), kind=kind, notes=files.notes)


def _edits(files: FileEdits, given: str) -> tuple[list[EditRow], PathKind]:
    path = paths.portable(given)
    if found := files.of_file(path):
        return found, "file"
    if lines := line_range(given):
        try:
            return edits_of_lines(files, lines), "lines"
        except NoSuchFileError:
            files.notes.append(f"{lines.path} is not on disk, so its lines cannot be read. This is the whole file's.")
            return files.of_file(lines.path), "file"
    if found := files.below_folder(path):
        return found, "folder"
    if namesakes := files.namesakes(path):
        elsewhere = min(edit.path for edit in namesakes)
        files.notes.append(f"Files of that name were changed elsewhere, such as {elsewhere}.")
    return [], "folder" if given.endswith(("/", ".")) else "file"


def _change(history: History, edits: list[EditRow]) -> Change:
    """Of a folder's files, the one that was edited most often stands for the turn."""
    by_path: dict[str, list[EditRow]] = {}
    for edit in edits:
        by_path.setdefault(paths.in_main_checkout(edit.path), []).append(edit)
    foremost, *others = sorted(by_path.values(), key=len, reverse=True)
    action = "update"
    if foremost[-1].action == "delete":
        action = "delete"
    elif foremost[0].action == "add":
        action = "add"
    request = request_behind(history, edits[0].ref, edits[0].position, _REQUEST_CHARS, _PROPOSAL_CHARS)
    return Change(
        **history.moment(edits[0].ref, edits[0].position, edits[-1].time),
        path=foremost[-1].path,
        action=action,
        edits=len(edits),
        prompt=request.text,
        go_ahead=request.go_ahead,
        proposed=request.is_proposal,
        other_paths=[of_one_file[-1].path for of_one_file in others],
    )
