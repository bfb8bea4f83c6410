"""project_overview: a project's most changed files, and a small graph of its files, sessions and errors."""

from agent_history_core.caller import Caller
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common.editing.file_edits import FileEdits
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.types import Session
from agent_history_core.queries.overview.choice import MOST_ERRORS, MOST_FILES, chosen
from agent_history_core.queries.overview.errors import MetError, met_errors
from agent_history_core.queries.overview.files import changed_files
from agent_history_core.queries.overview.layout import untangled
from agent_history_core.queries.overview.types import (
    ChangedFile,
    Graph,
    GraphError,
    GraphFile,
    OverviewResult,
    ProjectOverview,
)
from agent_history_core.system import limits

_FILES_OFFERED, _ERRORS_OFFERED = 5 * MOST_FILES, 2 * MOST_ERRORS  # from which the graph's are chosen


def project_overview(history: History, request: ProjectOverview, caller: Caller) -> OverviewResult:
    edits = FileEdits(history, request.project, caller)
    sessions, total = history.snapshot.latest_sessions(edits.selection, limits.RESULTS, 0)
    files = changed_files(edits)
    errors = met_errors(history, edits.selection, _ERRORS_OFFERED)
    return OverviewResult(
        files=[file for file, _ in files[: request.limit]],
        files_total=len(files),
        graph=_graph(files, sessions, errors),
        sessions_total=total,
        notes=edits.notes,
    )


def _graph(files: list[tuple[ChangedFile, set[int]]], sessions: list[SessionRow], errors: list[MetError]) -> Graph:
    most_shared = sorted(files, key=lambda pair: -pair[0].sessions)[:_FILES_OFFERED]
    names = {file.path: file.name for file, _ in most_shared}
    rows = {session.id: session for session in sessions}
    met = {error.line: error.sessions & rows.keys() for error in errors}
    drawn = untangled(chosen({file.path: linked for file, linked in most_shared}, list(rows), met))

    def ids(linked: set[int]) -> list[str]:
        return [rows[session].sid for session in drawn.sessions if session in linked]

    return Graph(
        sessions=[Session(**session_fields(rows[session])) for session in drawn.sessions],
        files=[GraphFile(path=path, name=names[path], session_ids=ids(linked)) for path, linked in drawn.files.items()],
        errors=[
            GraphError(error=line, sessions=len(met[line]), session_ids=ids(linked))
            for line, linked in drawn.errors.items()
        ],
    )
