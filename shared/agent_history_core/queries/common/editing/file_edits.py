"""The edits of a file or a folder that a caller names, in any checkout of its project."""

import os
from functools import cached_property

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.index.projections import edits as edits_table
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import projects
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.common.types import Filtered
from agent_history_core.system.guarded_folders import is_in_reach


class FileEdits:
    """Owns one request's view of the edited files: its project filter, its caller's folder, and its notes."""

    def __init__(self, history: History, project: str, caller: Caller) -> None:
        self.history, self.caller = history, caller
        scope = Scope(history.snapshot, Filtered(project=project), caller)
        self.selection, self.notes = scope.selection, scope.notes
        self.has_project = self.selection.folders is not None
        self._main_paths: dict[tuple[str, str], str] = {}

    @cached_property
    def homes(self) -> dict[str, str]:
        return projects.homes(self.history.snapshot)

    def main_path(self, edit: EditRow) -> str:
        """The edited file's place in the main checkout."""
        key = (edit.project, edit.path)
        if key not in self._main_paths:
            folder = paths.portable(edit.project)
            if folder and paths.is_within(edit.path, folder):
                self._main_paths[key] = paths.in_main_checkout(self.homes[edit.project] + edit.path[len(folder) :])
            else:
                self._main_paths[key] = projects.main_checkout(edit.path)
        return self._main_paths[key]

    def namesakes(self, given: str) -> list[EditRow]:
        name = given.rpartition("/")[2]
        found = edits_table.of_files_named(self.history.snapshot, name, self.selection)
        return [edit for edit in found if paths.ends_with(edit.path, name)]

    def of_file(self, given: str) -> list[EditRow]:
        """A relative path is taken from the caller's folder. Failing that, or in a named project, any ending fits."""
        namesakes, spellings = self.namesakes(given), projects.resolve(given, self.caller)
        exact = [edit for edit in namesakes if paths.is_among(self.main_path(edit), spellings)]
        if is_anchored(given) or (exact and not self.has_project):
            return exact
        ending = given.removeprefix("./")
        return [edit for edit in namesakes if paths.ends_with(self.main_path(edit), ending)] or exact

    def below_folder(self, given: str) -> list[EditRow]:
        """Those of all files below a folder, which is found like a file."""
        spellings = projects.resolve(given, self.caller)
        if given == "." and self.selection.folders:
            spellings = {self.homes[folder] for folder in self.selection.folders}
        names = {spelling.rpartition("/")[2] for spelling in spellings}
        inside = [cwd for cwd, home in self.homes.items() if any(paths.is_within(home, one) for one in spellings)]
        nearby = edits_table.in_folders_named(self.history.snapshot, names, inside, self.selection)
        exact = [edit for edit in nearby if any(paths.is_within(self.main_path(edit), one) for one in spellings)]
        if is_anchored(given) or given in (".", "..") or (exact and not self.has_project):
            return exact
        part = f"/{given.removeprefix('./')}/"
        return [edit for edit in nearby if part in self.main_path(edit)] or exact

    def project_root(self, path: str) -> str:
        """The repository that holds a path, or else the nearest folder above it in which a session ran; or nothing."""
        folder = path = projects.main_checkout(path)
        while (parent := os.path.dirname(folder)) != folder:
            if is_in_reach(folder) and os.path.isdir(os.path.join(folder, ".git")):
                return folder
            folder = parent
        return max((home for home in self.homes.values() if home and paths.is_within(path, home)), key=len, default="")

    @cached_property
    def own_root(self) -> str:
        """The project that the caller stands in, unless the request names one."""
        return "" if self.has_project else self.project_root(paths.portable(self.caller.cwd))

    def is_callers_project(self, ref: BlockRef) -> bool:
        home = self.homes[self.history.session(ref.session).project]
        return bool(self.own_root) and paths.is_within(home, self.own_root)


def is_anchored(path: str) -> bool:
    return path.startswith(("~", "../")) or paths.is_absolute(path)
