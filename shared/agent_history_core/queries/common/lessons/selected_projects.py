"""To which project a lesson belongs, where sessions began in its subfolders and worktrees or went on elsewhere."""

import posixpath
from collections.abc import Iterable
from itertools import accumulate

from agent_history_core.extract import paths
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.caching import method_cache
from agent_history_core.queries.common.lessons.survey import Survey


class SelectedProjects:
    """The projects of a selection's folders, or if it names none, those in which the sessions at hand began."""

    def __init__(self, survey: Survey, selection: Selection, first_folders: Iterable[str]) -> None:
        self._checkouts, roots = survey.snapshot.checkouts(), survey.roots
        folders = first_folders if selection.folders is None else selection.folders
        in_order = sorted(set(map(roots.root_of, filter(None, folders))))
        self._by_folder = {paths.comparable(project).rstrip("/"): project for project in in_order}
        self.in_main_checkout, self.holding = method_cache(self._in_main_checkout), method_cache(self._holding)

    def _in_main_checkout(self, folder: str, cwd: str) -> str:
        """The same place outside any worktree, for a folder that is given in full or from `cwd`."""
        if paths.is_absolute(folder):
            return self._checkouts.home(folder)
        return posixpath.join(self._checkouts.home(cwd), folder).rstrip("/")

    def _holding(self, folder: str) -> str | None:
        """The project of a folder in a main checkout, if it is among the selected."""
        upwards = accumulate(paths.comparable(folder).split("/"), lambda above, name: f"{above}/{name}")
        return max(filter(None, map(self._by_folder.get, upwards)), default=None) if folder else None
