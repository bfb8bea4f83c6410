"""file_history: which sessions changed a file, when, and for what request?"""

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.index.projections import edits as edits_table
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.queries.common import projects
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import checked
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.common.types import Filtered
from agent_history_core.queries.file_history.types import Change, FileHistory, FileResult


def file_history(history: History, request: FileHistory, caller: Caller) -> FileResult:
    given = paths.portable(checked("path", request.path))
    scope = Scope(history.snapshot, Filtered(project=request.project), caller)
    namesakes = edits_table.of_files_named(history.snapshot, given.rpartition("/")[2], scope.selection)
    homes = projects.homes(history.snapshot) if namesakes else {}
    main_paths = {edit: _in_main_checkout(edit, homes) for edit in namesakes}
    found = _of_the_file(main_paths, given, bool(request.project), caller)
    if namesakes and not found:
        elsewhere = min(edit.path for edit in namesakes)
        scope.notes.append(f"Files of that name were changed elsewhere, such as {elsewhere}.")
    turns: dict[tuple[int, int, str], list[EditRow]] = {}
    for edit in sorted(found, key=lambda edit: (edit.ref.seq, edit.position)):
        turns.setdefault((edit.ref.file, edit.ref.turn, main_paths[edit]), []).append(edit)

    def recency(edits: list[EditRow]) -> tuple[object, ...]:
        first, last = edits[0], edits[-1]
        return last.time, first.ref.sid, first.ref.order, main_paths[first]

    latest = sorted(turns.values(), key=recency, reverse=True)
    changes = [_change(history, edits) for edits in latest[: request.limit]]
    return FileResult(results=changes, total=len(latest), notes=scope.notes)


def _in_main_checkout(edit: EditRow, homes: dict[str, str]) -> str:
    folder = paths.portable(edit.project)
    if folder and paths.is_within(edit.path, folder):
        return paths.in_main_checkout(homes[edit.project] + edit.path[len(folder) :])
    return projects.main_checkout(edit.path)


def _of_the_file(main_paths: dict[EditRow, str], given: str, has_project: bool, caller: Caller) -> list[EditRow]:
    """A relative path is taken from the caller's folder. Failing that, or within a named project, any ending fits."""
    spellings = projects.resolve(given, caller)
    exact = [edit for edit, path in main_paths.items() if path in spellings]
    is_anchored = given.startswith(("/", "~", "../")) or given[1:2] == ":"
    if is_anchored or (exact and not has_project):
        return exact
    ending = "/" + given.removeprefix("./")
    return [edit for edit, path in main_paths.items() if f"/{path}".endswith(ending)] or exact


def _change(history: History, edits: list[EditRow]) -> Change:
    first, last = edits[0], edits[-1]
    action = "update"
    if last.action == "delete":
        action = "delete"
    elif first.action == "add":
        action = "add"
    prompt = history.request(first.ref, 300)
    return Change(**history.place(first.ref, last.time), path=last.path, action=action, edits=len(edits), prompt=prompt)
