"""A typed request in, a typed result out. The daemon and inline mode both run this."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import msgspec

from agent_history_core.caller import Caller, Freshness
from agent_history_core.errors import CorruptError
from agent_history_core.extract.text import printable
from agent_history_core.index.refresh import Refresher
from agent_history_core.index.store import Store
from agent_history_core.operations import BY_REQUEST, Operation
from agent_history_core.queries.common.access import IndexAccess, Keeper
from agent_history_core.queries.common.asking_turn import is_call_unwritten
from agent_history_core.queries.common.types import Answer, Request
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import NEVER, Deadline

__all__ = ["WAIT_SECONDS", "Deadline", "Engine", "Freshness", "Keeper"]

WAIT_SECONDS = timeouts.BACKLOG
_CALL_POLL_SECONDS = 0.015
_MUCH_MEMORY = threading.Lock()


class Engine:
    """Answers requests from one index: brings it up to date, runs the operation's logic, and recovers from damage.

    Any number of threads may call it at once. Without a keeper, each request begins with a sweep of every home.
    """

    def __init__(self, refresher: Refresher, keeper: Keeper | None = None) -> None:
        self.refresher, self._keeper = refresher, keeper
        self.store: Store = refresher.store

    def run(
        self, request: Request, caller: Caller, deadline: Deadline | None = None, freshness: Freshness | None = None
    ) -> Answer:
        """Raises DeadlineError if the deadline passes. If only the freshness cannot be had, the answer says so."""
        operation, request = BY_REQUEST[type(request)], _printable(request)
        if deadline is None:
            takes_its_time = caller.patient or operation.declaration.manages_index
            deadline = NEVER if takes_its_time else Deadline(timeouts.REQUEST)
        if freshness is None:
            freshness = Freshness.COMPLETE if caller.patient else Freshness.CURRENT
        access = IndexAccess(self.refresher, self._keeper, caller, deadline, freshness)
        try:
            return _answer(operation, request, caller, access)
        except CorruptError:
            if freshness is Freshness.AS_IS:
                raise
            self.refresher.recover()
            self.refresher.update()
        result = _answer(operation, request, caller, access)
        result.notes.append("The index was damaged. It was set aside, and is rebuilt from the transcripts.")
        return result


def _answer(operation: Operation, request: Request, caller: Caller, access: IndexAccess) -> Answer:
    if operation.declaration.manages_index:
        return operation.logic(access, request, caller)
    access.freshen()
    if operation.declaration.leaves_out_asking_turn and caller.tool_use_id:
        _await_call(access, caller)
    with _alone(access.deadline) if operation.declaration.takes_much_memory else nullcontext():
        return access.answer(lambda history: operation.logic(history, request, caller))


@contextmanager
def _alone(deadline: Deadline) -> Iterator[None]:
    """Side by side, two would end no sooner, and the second could not use what the first has worked out."""
    if not _MUCH_MEMORY.acquire(timeout=-1 if deadline.is_never else deadline.remaining()):
        deadline.fail()
    try:
        yield
    finally:
        _MUCH_MEMORY.release()


def _await_call(access: IndexAccess, caller: Caller) -> None:
    """An agent may write in batches, so a call can arrive before the record that shows which turn is asking."""
    patience = access.waiting_time.at_most(timeouts.CALL_RECORD)
    while not access.stale and not access.refresher.pending and not patience.has_passed():
        with access.store.snapshot() as snapshot:
            if not is_call_unwritten(snapshot, caller):
                return
        time.sleep(_CALL_POLL_SECONDS)
        access.freshen()


def _printable(request: Request) -> Request:
    """SQLite takes no lone surrogate, and an error message should echo no terminal escape."""
    texts = {name: printable(value) for name, value in msgspec.structs.asdict(request).items() if type(value) is str}
    return msgspec.structs.replace(request, **texts)
