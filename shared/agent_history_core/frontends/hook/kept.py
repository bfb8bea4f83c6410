"""What the hooks keep between calls, since working it out takes longer than a hook may."""

import threading
import time
from typing import NamedTuple

from agent_history_core.frontends.hook import at_start
from agent_history_core.frontends.hook.facts import Fact
from agent_history_core.frontends.hook.unfinished import unfinished_work
from agent_history_core.index.projections import statements
from agent_history_core.index.selection import Selection
from agent_history_core.index.store import fingerprints
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.withdrawn import TurnInFile, withdrawn_turns
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.project_roots import ProjectRoots

_MOST_KEPT = 32
_KEPT_SECONDS = 3600  # other projects' sessions can add a machine-wide pitfall meanwhile


class Briefing(NamedTuple):
    """A project's facts, for one agent."""

    lessons: list[Fact]
    unfinished: list[Fact]


class _Basis(NamedTuple):
    """Shows whether anything that a briefing may quote was removed or taken back since."""

    last_transcript: int
    losses: int
    withdrawn: dict[int, set[TurnInFile]]  # for each of the project's sessions that may have given a rule

    @classmethod
    def now(cls, snapshot: Snapshot, folders: list[str]) -> "_Basis":
        last, sessions = fingerprints.last_transcript(snapshot), statements.sessions_in(snapshot, Selection(folders))
        withdrawn = {session: withdrawn_turns(snapshot, session) for session in sessions}
        return cls(last, fingerprints.of_losses(snapshot, last), withdrawn)

    def is_intact(self, snapshot: Snapshot) -> bool:
        return self.losses == fingerprints.of_losses(snapshot, self.last_transcript) and all(
            withdrawn_turns(snapshot, session) == turns for session, turns in self.withdrawn.items()
        )


class _Kept(NamedTuple):
    state: tuple[object, ...]  # of what it was made from
    basis: _Basis
    time: float
    briefing: Briefing

    def holds_for(self, snapshot: Snapshot, state: tuple[object, ...]) -> bool:
        return self.state == state and time.monotonic() - self.time <= _KEPT_SECONDS and self.basis.is_intact(snapshot)


class Briefings:
    """Owns the briefings of the latest projects. One is made again once its project's history or the policy changes."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], _Kept] = {}
        self._guard = threading.Lock()

    def get(
        self, history: History, roots: ProjectRoots, folders: list[str], agent: str, asking: str, policy: object
    ) -> Briefing:
        """The session that is asking has only just begun, so its own first lines change nothing."""
        latest, total = history.snapshot.latest_sessions(Selection(folders), limit=2, offset=0)
        others = [session for session in latest if session.sid != asking]
        state = (policy, history.snapshot.identity(), total - len(latest) + len(others), *others[:1])
        key = (agent, *sorted(folders))
        kept = self._kept.get(key)
        if kept is None or not kept.holds_for(history.snapshot, state):
            unfinished = unfinished_work(history, others[0]) if others else []
            briefing = Briefing(at_start.lessons(history, roots, folders, agent), unfinished)
            kept = _Kept(state, _Basis.now(history.snapshot, folders), time.monotonic(), briefing)
            self._keep(key, kept)
        return kept.briefing

    def last_lessons(self, snapshot: Snapshot, folders: list[str], agent: str, policy: object) -> list[Fact] | None:
        """Those that were last worked out, however long ago; none if the policy has changed since.

        `None` if they must be worked out again, since history has lost something.
        """
        kept = self._kept.get((agent, *sorted(folders)))
        if kept is None or kept.state[0] != policy:
            return []
        return kept.briefing.lessons if kept.basis.is_intact(snapshot) else None

    def _keep(self, key: tuple[str, ...], kept: _Kept) -> None:
        with self._guard:
            others = [item for item in self._kept.items() if item[0] != key]
            self._kept = dict([*others, (key, kept)][-_MOST_KEPT:])


class KnownRoots:
    """Owns the projects' roots. They are looked up on disk again when the index has other folders, and now and then."""

    def __init__(self) -> None:
        self._kept: tuple[object, ProjectRoots] | None = None

    def get(self, snapshot: Snapshot) -> ProjectRoots:
        state = (snapshot.project_folders(), snapshot.folders_on_a_branch(), time.monotonic() // _KEPT_SECONDS)
        kept = self._kept
        if kept is None or kept[0] != state:
            kept = self._kept = (state, ProjectRoots(snapshot))
        return kept[1]
