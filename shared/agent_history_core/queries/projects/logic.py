"""list_projects: the projects in which there was work, and the turns of each day."""

from collections import defaultdict

from agent_history_core.caller import Caller
from agent_history_core.index.selection import Selection
from agent_history_core.index.store import project_work, provenance
from agent_history_core.index.store.project_work import Stay
from agent_history_core.queries.common import projects, times
from agent_history_core.queries.common.activity import turns_by_day
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.project_names import listed_paths, short_names
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.common.style import count
from agent_history_core.queries.projects.members import Members
from agent_history_core.queries.projects.types import ListProjects, ProjectsResult, ProjectSummary


def list_projects(history: History, request: ListProjects, caller: Caller) -> ProjectsResult:
    snapshot = history.snapshot
    scope = Scope(snapshot, request, caller)
    copies = provenance.copied_blocks(snapshot, provenance.originals(snapshot))
    stays = project_work.stays(snapshot, scope.selection, copies)
    homes = projects.homes(snapshot)
    by_folder = _by_folder(stays, scope.selection)
    project_of = listed_paths(snapshot, homes, by_folder)
    updated = _latest_times(by_folder, project_of)
    names, members = short_names(updated), Members(snapshot, homes, stays, caller)
    latest = sorted(updated, key=lambda project: (-updated[project], project))[: request.limit]
    return ProjectsResult(
        results=[_summary(project, names[project], updated[project], members.of(project)) for project in latest],
        total=len(updated),
        activity=turns_by_day(snapshot, scope.selection, copies, caller),
        agents=_agents(stays),
        notes=[*scope.notes, *_notes_on_missing_folders(stays)],
    )


def _by_folder(stays: list[Stay], selection: Selection) -> dict[str, list[Stay]]:
    """Work stands under its session's first folder, unless that is unknown or outside the filter."""
    wanted = None if selection.folders is None else set(selection.folders)
    found = defaultdict(list)
    for stay in stays:
        began_inside = stay.began_in and (wanted is None or stay.began_in in wanted)
        if folder := stay.began_in if began_inside else stay.went_on_in:
            found[folder].append(stay)
    return found


def _latest_times(by_folder: dict[str, list[Stay]], project_of: dict[str, str]) -> dict[str, int]:
    """Of each project's own work. With that of the projects inside it, a home folder would always come first."""
    latest: dict[str, int] = {}
    for folder, stays in by_folder.items():
        project = project_of[folder]
        latest[project] = max(latest.get(project, 0), *(stay.latest for stay in stays))
    return latest


def _summary(project: str, name: str, updated: int, stays: list[Stay]) -> ProjectSummary:
    return ProjectSummary(
        project=project,
        name=name,
        sessions=len({stay.session for stay in stays}),
        turns=len({turn for stay in stays for turn in stay.turns}),
        agents=_agents(stays),
        updated=times.iso(updated),
    )


def _agents(stays: list[Stay]) -> list[str]:
    return sorted({stay.source for stay in stays})


def _notes_on_missing_folders(stays: list[Stay]) -> list[str]:
    placed = {stay.session for stay in stays if stay.began_in or stay.went_on_in}
    unplaced = {stay.session for stay in stays} - placed
    return [f"In no project, since no folder is on record: {count(len(unplaced), 'session')}."] if unplaced else []
