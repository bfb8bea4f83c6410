"""To which project a lesson belongs, where sessions began in its subfolders and worktrees or went on elsewhere."""

import posixpath
from collections.abc import Iterable

from agent_history_core.extract import paths
from agent_history_core.index.selection import Selection
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.caching import method_cache
from agent_history_core.queries.common.project_roots import ProjectRoots


class SelectedProjects:
    """The projects of a selection's folders, or if it names none, those in which the sessions at hand began."""

    def __init__(
        self, snapshot: Snapshot, roots: ProjectRoots, selection: Selection, first_folders: Iterable[str]
    ) -> None:
        self._checkouts = snapshot.checkouts()
        folders = first_folders if selection.folders is None else selection.folders
        self._innermost_first = sorted(set(map(roots.root_of, filter(None, folders))), reverse=True)
        self.in_main_checkout, self.holding = method_cache(self._in_main_checkout), method_cache(self._holding)

    def _in_main_checkout(self, folder: str, cwd: str) -> str:
        """The same place outside any worktree, for a folder that is given in full or from `cwd`."""
        if paths.is_absolute(folder):
            return self._checkouts.home(folder)
        return posixpath.join(self._checkouts.home(cwd), folder).rstrip("/")

    def _holding(self, folder: str) -> str | None:
        """The project of a folder in a main checkout, if it is among the selected."""
        return next((project for project in self._innermost_first if paths.is_within(folder, project)), None)
