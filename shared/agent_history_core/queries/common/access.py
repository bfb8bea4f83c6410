"""One request's access to the index: as fresh as it needs, within its deadline, and truthful about the rest."""

import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeVar

from agent_history_core import locations
from agent_history_core.caller import Caller, Freshness
from agent_history_core.errors import BusyError, CorruptError, NewerIndexError, StorageError
from agent_history_core.extract.text import printable
from agent_history_core.index.refresh import Refresher
from agent_history_core.index.refresh.ledger import RefreshState
from agent_history_core.index.refresh.write_queue import OccupiedError, Priority
from agent_history_core.index.store import Store, archive_upkeep
from agent_history_core.index.store.snapshot import Extent
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.types import Answer, IndexState
from agent_history_core.sources import SPECS
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import Deadline

if TYPE_CHECKING:
    from agent_history_core.queries.status.types import StatusResult

_WAITING_SHARE = 0.5  # of a request's time that may go on waiting, so that some is left in which to answer
Value = TypeVar("Value")
SomeAnswer = TypeVar("SomeAnswer", bound=Answer)


class Keeper(Protocol):
    """What keeps the index current, where that is not a sweep before each query."""

    def catch_up(self) -> None:
        """Take in what has changed. It is called on the thread that writes."""

    def describe(self, status: "StatusResult") -> None:
        """Add what it knows to a status."""


class IndexAccess:
    """Owns a request's deadline and freshness, and the reason why its answer is stale, if it is."""

    def __init__(
        self, refresher: Refresher, keeper: Keeper | None, caller: Caller, deadline: Deadline, freshness: Freshness
    ) -> None:
        self.refresher, self.store, self.keeper = refresher, refresher.store, keeper
        self.deadline = deadline
        self.waiting_time = deadline.at_most(deadline.remaining() * _WAITING_SHARE)
        self.stale = ""
        self._caller, self._freshness = caller, freshness
        self.store.projects.visit(caller.cwd)

    def freshen(self) -> None:
        """Take in what changed. If that is not possible, note why: an old answer beats none."""
        self.stale = self._try_to_freshen()

    def _try_to_freshen(self) -> str:
        if self._freshness is Freshness.AS_IS:
            self.refresher.prepare()
            self.store.reload()
            if not self.store.is_policy_enforced():
                raise BusyError("the index may still hold excluded or forgotten history; run `agent-history refresh`")
            return "it was not brought up to date for this request"
        catch_up = self.keeper.catch_up if self.keeper else self.refresher.update
        start_within = None if self._freshness is Freshness.COMPLETE else timeouts.WRITER_BUSY
        try:
            self.refresher.writes.run(Priority.LIVE, catch_up, start_within, self.waiting_time)
            is_long = time.monotonic() - self.refresher.state.backlog_began > timeouts.LONG_WORK
            self.wait_for_backlog(0 if is_long else timeouts.BACKLOG)
        except (CorruptError, NewerIndexError):
            raise
        except OccupiedError as error:
            return str(error)
        except BusyError:
            return "another process is holding the index"
        except StorageError as error:
            return str(error)
        return ""

    def wait_for_backlog(self, seconds: float | None) -> None:
        """For so long, or to its end if the request needs a complete index. Raises what stopped the backlog."""
        until = self.waiting_time.at_most(None if self._freshness is Freshness.COMPLETE else seconds)
        self.refresher.wait(None if until.is_never else until.remaining(), self._report_progress)

    def _report_progress(self) -> None:
        state = self.refresher.state
        self._caller.progress(max(0, state.files_seen - state.pending), state.files_seen)

    def write(self, work: Callable[[], Value]) -> Value:
        """Have the thread that writes do something."""
        return self.refresher.writes.run(Priority.POLICY, work, deadline=self.deadline)

    def answer(self, logic: Callable[[History], SomeAnswer]) -> SomeAnswer:
        """Run the logic on one snapshot, and mark its result with how complete that very snapshot was."""
        state = self.refresher.state  # before the snapshot: see `RefreshState`
        with self.store.obedient_snapshot(self.deadline) as snapshot:
            extent, archive = snapshot.extent(), archive_upkeep.standing(self.store.archive, snapshot)
            result = logic(History(snapshot))
        archive_fault = shown(archive.fault) if self.store.archive.enabled else ""
        result.index = _index_state(state, extent, self.stale or shown(state.not_ready) or archive_fault)
        result.index.partial |= archive.is_being_restored
        if not result.index.files_total and not extent.archived_transcripts and not result.index.stale:
            result.notes.append(no_history(self.store))
        return result


def _index_state(state: RefreshState, extent: Extent, stale: str) -> IndexState:
    was_replaced = bool(state.identity) and state.identity != extent.identity  # rebuilt since the state was taken
    partial = bool(state.pending) or state.has_backlog or was_replaced or extent.is_being_derived
    total = max(extent.live_transcripts, state.files_seen, state.pending) if partial else extent.live_transcripts
    done = 0 if was_replaced else total - state.pending
    return IndexState(partial, bool(stale), done, total, stale)


def shown(path: str | bytes) -> str:
    """A path as text that can be printed, whatever its bytes are."""
    return printable(os.fsencode(path).decode(errors="replace"))


def no_history(store: Store) -> str:
    if store.config.agents is not None:
        return f"No history found of the agents that `agents` names in {shown(store.config_path or '')}."
    expected = [root for root in store.roots if locations.is_expected(root)]
    places = ", ".join(shown(next(iter(locations.transcript_folders(root)), root[1])) for root in expected)
    variables = " or ".join(spec.variables[0].name for spec in SPECS.values() if spec.always_listed and spec.variables)
    return (
        f"No history found. Looked in {places} and the other agents' usual homes;"
        f" set {variables}, or `roots` in the settings, if it is elsewhere."
    )
