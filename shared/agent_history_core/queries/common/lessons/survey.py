"""What every kind of lesson must know of the sessions."""

from collections.abc import Collection
from functools import cached_property

from agent_history_core.index.store import fingerprints
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.independence import families
from agent_history_core.queries.common.project_roots import ProjectRoots


class Survey:
    """One request's view of the sessions: their projects, their families, and the state that each is in."""

    def __init__(self, history: History, roots: ProjectRoots | None = None) -> None:
        self.history, self.snapshot = history, history.snapshot
        self.roots = roots or ProjectRoots(self.snapshot)
        self.families = families(self.snapshot)
        self.era = fingerprints.of_index(self.snapshot)

    @cached_property
    def states(self) -> dict[int, int]:
        """A fingerprint of each session."""
        return fingerprints.of_sessions(self.snapshot)

    @cached_property
    def transcripts(self) -> int:
        """A fingerprint that an append leaves as it is."""
        return fingerprints.of_transcripts(self.snapshot)

    def fingerprint_of(self, sessions: Collection[int]) -> int:
        """Of some sessions in their order, with their families."""
        return hash((*map(self.states.__getitem__, sessions), *map(self.families.__getitem__, sessions)))
