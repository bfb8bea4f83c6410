"""file_history: which sessions changed a file, when, and for what request?"""

from typing import NamedTuple

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.queries.common import projects
from agent_history_core.queries.common.history import REF_COLUMNS, BlockRef, History
from agent_history_core.queries.common.question import checked
from agent_history_core.queries.common.scope import BLOCKS, Scope
from agent_history_core.queries.common.types import Filtered
from agent_history_core.queries.file_history.types import Change, FileHistory, FileResult


class _Edit(NamedTuple):
    time: int
    position: int
    path: str
    action: str
    home: str  # its path in the main checkout
    ref: BlockRef


def file_history(history: History, request: FileHistory, caller: Caller) -> FileResult:
    given = paths.portable(checked("path", request.path))
    scope = Scope(history.db, Filtered(project=request.project), caller)
    rows = history.db.execute(
        f"SELECT e.time, position, e.path, action, s.project, {REF_COLUMNS} FROM edits e JOIN {BLOCKS}"
        f" WHERE b.id = e.block AND e.name = ? AND {scope.where}",
        (given.rpartition("/")[2], *scope.values),
    ).fetchall()
    homes = projects.homes(history.db) if rows else {}
    edits = [
        _Edit(row[0], row[1], row[2], row[3], _at_home(row[2], row[4], homes), BlockRef._make(row[5:])) for row in rows
    ]
    exact = projects.resolve(given, caller)
    found = [edit for edit in edits if edit.home in exact]
    if not (given.startswith(("/", "~", "../")) or given[1:2] == ":") and (request.project or not found):
        found = [edit for edit in edits if ("/" + edit.home).endswith("/" + given.removeprefix("./"))] or found
    turns: dict[tuple[int, int, str], list[_Edit]] = {}
    for edit in sorted(found, key=lambda edit: (edit.ref.seq, edit.position)):
        turns.setdefault((edit.ref.file, edit.ref.turn, edit.home), []).append(edit)
    latest = sorted(
        turns.values(),
        key=lambda t: (t[-1].time, t[0].ref.sid, t[0].ref.order, t[0].home),
        reverse=True,
    )
    if edits and not found:
        scope.notes.append(f"Files of that name were changed elsewhere, such as {min(edit.path for edit in edits)}.")
    return FileResult(
        results=[_change(history, turn) for turn in latest[: request.limit]], total=len(latest), notes=scope.notes
    )


def _at_home(path: str, cwd: str, homes: dict[str, str]) -> str:
    folder = paths.portable(cwd)
    if folder and paths.is_within(path, folder):
        return paths.in_main_checkout(homes[cwd] + path[len(folder) :])
    return projects.main_checkout(path)


def _change(history: History, edits: list[_Edit]) -> Change:
    first, last = edits[0], edits[-1]
    action = last.action if last.action == "delete" else "add" if first.action == "add" else "update"
    return Change(
        **history.place(first.ref, last.time),
        path=last.path,
        action=action,
        edits=len(edits),
        prompt=history.request(first.ref, 300),
    )
