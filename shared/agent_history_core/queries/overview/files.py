"""The files that a project's sessions changed, counted as `file` counts them."""

from collections import defaultdict

from agent_history_core.extract import paths
from agent_history_core.index.projections import edits
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.queries.common import scratch_files, times
from agent_history_core.queries.common.editing.file_edits import FileEdits
from agent_history_core.queries.common.project_names import listed_paths, short_names
from agent_history_core.queries.overview.types import ChangedFile


def changed_files(files: FileEdits) -> list[tuple[ChangedFile, set[int]]]:
    """Each with the sessions that changed it, the most changed first."""
    by_path: dict[str, list[EditRow]] = defaultdict(list)
    for edit in edits.last_in_each_turn(files.history.snapshot, files.selection):
        by_path[paths.comparable(files.main_path(edit))].append(edit)
    prefixes = _prefixes(files)
    found = []
    for made in by_path.values():
        path, sessions = files.main_path(made[-1]), {edit.ref.session for edit in made}
        name = _name(path, prefixes)
        if not (scratch_files.is_scratch(name) or scratch_files.is_in_an_agents_home(name)):
            turns = {(edit.ref.file, edit.ref.turn, files.main_path(edit)) for edit in made}
            updated = times.iso(made[-1].time)
            file = ChangedFile(path=path, name=name, turns=len(turns), sessions=len(sessions), updated=updated)
            found.append((file, sessions))
    return sorted(found, key=lambda pair: (-pair[0].turns, -pair[0].sessions, pair[0].path))


def _prefixes(files: FileEdits) -> dict[str, str]:
    """For each outermost project of the selection, what its files' names begin with: nothing if it is the only one."""
    folders = files.homes if files.selection.folders is None else files.selection.folders
    outermost: list[str] = []
    for project in sorted(set(listed_paths(files.history.snapshot, files.homes, filter(None, folders)).values())):
        if not any(paths.is_within(project, other) for other in outermost):
            outermost.append(project)
    return {project: f"{name}/" if len(outermost) > 1 else "" for project, name in short_names(outermost).items()}


def _name(path: str, prefixes: dict[str, str]) -> str:
    for project, prefix in prefixes.items():
        if (inside := paths.relative(path, project)) != path:
            return prefix + inside
    return path
