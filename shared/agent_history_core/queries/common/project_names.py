"""The path under which a folder's project is listed, and a short name for it."""

from collections import Counter
from collections.abc import Iterable

from agent_history_core.extract import paths
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common import projects
from agent_history_core.queries.common.project_roots import ProjectRoots


def listed_paths(snapshot: Snapshot, homes: dict[str, str], folders: Iterable[str]) -> dict[str, str]:
    """For each of some recorded folders, its project. A worktree and a subfolder go with their repository."""
    roots = ProjectRoots(snapshot)
    found = {}
    for folder in folders:
        home, root = projects.home_in_report(folder, homes), roots.root_of(folder)
        found[folder] = root if paths.is_within(home, root) else home
    spelling = {paths.comparable(path): path for path in sorted(found.values(), reverse=True)}
    return {folder: spelling[paths.comparable(path)] for folder, path in found.items()}


def short_names(project_paths: Iterable[str]) -> dict[str, str]:
    """For each path, the fewest last parts in which no other ends; failing that, all of it."""
    endings = {path: _endings(path) for path in project_paths}
    uses = Counter(ending for of_one_path in endings.values() for ending in of_one_path)
    return {path: next((ending for ending in own if uses[ending] == 1), path) for path, own in endings.items()}


def _endings(path: str) -> list[str]:
    """The shortest first."""
    parts = [part for part in path.split("/") if part]
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]
