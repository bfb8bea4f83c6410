"""The work that a project's path selects as a filter, for many projects at once."""

from collections import defaultdict
from itertools import accumulate

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.index.checkouts import spellings
from agent_history_core.index.store.project_work import Stay
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common import projects


class Members:
    """Agrees with `projects.matching`, which would compare each project with every recorded folder."""

    def __init__(self, snapshot: Snapshot, homes: dict[str, str], stays: list[Stay], caller: Caller) -> None:
        self._snapshot, self._caller = snapshot, caller
        self._stays_at: dict[str, list[Stay]] = defaultdict(list)
        for stay in stays:
            for folder in filter(None, {stay.began_in, stay.went_on_in}):
                self._stays_at[folder].append(stay)
        self._folders_below: dict[str, set[str]] = defaultdict(set)
        for folder in self._stays_at:
            for place in {homes[folder], *spellings(folder)}:
                for above in accumulate(paths.comparable(place).split("/"), "{}/{}".format):
                    self._folders_below[above].add(folder)

    def of(self, project: str) -> list[Stay]:
        """A stay may come twice."""
        return [stay for folder in self._folders(project) for stay in self._stays_at.get(folder, [])]

    def _folders(self, project: str) -> set[str]:
        if not paths.is_absolute(project):  # a filter takes it for a name
            return set(projects.matching(self._snapshot, project, self._caller))
        places = (paths.comparable(place).rstrip("/") for place in projects.resolve(project, self._caller))
        return {folder for place in places for folder in self._folders_below.get(place, ())}
