"""A request's filters, as a selection of blocks."""

from agent_history_core.caller import Caller
from agent_history_core.errors import UsageError
from agent_history_core.index.selection import Selection
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common import projects, times
from agent_history_core.queries.common.types import Filtered


class Scope:
    """Owns what the filters select, and the notes on a filter that can match nothing."""

    def __init__(self, snapshot: Snapshot, given: Filtered, caller: Caller) -> None:
        self._snapshot = snapshot
        self.notes: list[str] = []
        since = times.bound("since", given.since, caller) if given.since else None
        until = times.bound("until", given.until, caller) if given.until else None
        if since is not None and until is not None and since > until:
            raise UsageError(f"since ({given.since}) is later than until ({given.until})")
        folders = projects.matching(snapshot, given.project, caller) if given.project.strip() else None
        if folders == []:
            self.notes.append(f"No indexed session belongs to the project {given.project[:200]!r}.")
        self.selection = Selection(folders, given.source, given.branch or None, since, until)

    def blocks(self) -> set[int] | None:
        """The blocks that pass; None if all do."""
        return None if self.selection.is_everything else self._snapshot.selected_block_ids(self.selection)


class Visible:
    """The blocks that a search may show: those inside its filters, except the asking turn's."""

    def __init__(self, allowed: set[int] | None, asking: set[int]) -> None:
        self.allowed = allowed  # None: all
        self.asking = asking

    def __contains__(self, block: int) -> bool:
        return block not in self.asking and (self.allowed is None or block in self.allowed)
