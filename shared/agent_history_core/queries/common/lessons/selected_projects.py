"""To which project a lesson belongs, where sessions began in its subfolders and worktrees or went on elsewhere."""

from collections.abc import Iterable

from agent_history_core.extract import paths
from agent_history_core.index.selection import Selection
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.caching import method_cache


class SelectedProjects:
    """The projects of a selection. Of selected folders that lie in one another, the outermost is the project."""

    def __init__(self, snapshot: Snapshot, selection: Selection, first_folders: Iterable[str]) -> None:
        """`first_folders` are those in which the sessions at hand began."""
        self._checkouts = snapshot.checkouts()
        self.home, self.holding = method_cache(self._home), method_cache(self._holding)
        self._takes_outermost = selection.folders is not None
        homes = set(map(self.home, filter(None, first_folders if selection.folders is None else selection.folders)))
        self._projects = sorted(homes, key=lambda home: (len(home), home))

    def _home(self, folder: str) -> str:
        """The same place in the main checkout."""
        return self._checkouts.home(folder)

    def _holding(self, folder: str, first_folder: str) -> str | None:
        """The project of a folder in a main checkout, for a session that began in `first_folder`."""
        if not self._takes_outermost and paths.is_within(folder, self.home(first_folder)):
            return self.home(first_folder)
        around = [project for project in self._projects if paths.is_within(folder, project)]
        if not around:
            return None
        return around[0] if self._takes_outermost else around[-1]
