"""A typed request in, a typed result out. The daemon and inline mode both run this."""

import time
from typing import Protocol

import msgspec

from agent_history_core import requests
from agent_history_core.caller import Caller
from agent_history_core.errors import BusyError, CorruptError, NewerIndexError, StorageError, UsageError
from agent_history_core.extract.text import printable
from agent_history_core.index.refresh.refresher import Refresher
from agent_history_core.index.store.store import Store
from agent_history_core.operations import BY_REQUEST
from agent_history_core.queries.common.asking_turn import is_call_unwritten
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.types import Answer, IndexState
from agent_history_core.queries.forget.types import ForgetResult
from agent_history_core.queries.refresh.types import RefreshResult
from agent_history_core.queries.status.types import StatusResult

WAIT_SECONDS = 2.5  # for a backlog, before a partial answer
_CALL_SECONDS = 0.3
_REFRESH_WAIT_SECONDS = 20  # less than an agent waits for a tool


class Keeper(Protocol):
    """What keeps the index current, where that is not a sweep before each query."""

    def catch_up(self) -> None: ...

    def describe(self, status: StatusResult) -> None: ...


class Engine:
    def __init__(self, refresher: Refresher, keeper: Keeper | None = None) -> None:
        self.refresher, self._keeper = refresher, keeper
        self.store: Store = refresher.store

    def run(self, request: requests.Request, caller: Caller) -> Answer:
        request = _printable(request)
        try:
            return self._run(request, caller)
        except CorruptError:
            self.refresher.recover()
            self.refresher.update()
        result = self._run(request, caller)
        result.notes.append("The index was damaged. It was set aside, and is rebuilt from the transcripts.")
        return result

    def _run(self, request: requests.Request, caller: Caller) -> Answer:
        if isinstance(request, requests.Status):
            return self._status(request, caller)
        if isinstance(request, requests.Refresh):
            return self._refresh(request, caller)
        if isinstance(request, requests.Forget):
            return self._forget(request, caller)
        operation = BY_REQUEST[type(request)]
        stale = self._freshen(caller)
        if operation.declaration.leaves_out_asking_turn and not stale:
            self._await_call(caller)
        with self.store.database.reading() as db:
            result = operation.logic(History(db), request, caller)
        return self._stamped(result, stale)

    def _freshen(self, caller: Caller) -> str:
        """Take in what changed. Returns the reason if that is not possible: an old answer beats none."""
        try:
            if self._keeper:
                self._keeper.catch_up()
            else:
                self.refresher.update()
            self._wait(caller, WAIT_SECONDS)
        except (CorruptError, NewerIndexError):
            raise
        except BusyError:
            return "another process is holding the index"
        except StorageError as error:
            return str(error)
        return ""

    def _await_call(self, caller: Caller) -> None:
        """Claude Code writes in batches, so a call can arrive before the record that shows which turn is asking."""
        deadline = time.monotonic() + _CALL_SECONDS
        while caller.tool_use_id and not self.refresher.pending and time.monotonic() < deadline:
            with self.store.database.reading() as db:
                if not is_call_unwritten(db, caller):
                    return
            time.sleep(0.015)
            self._freshen(caller)

    def _wait(self, caller: Caller, seconds: float) -> None:
        refresher = self.refresher

        def report() -> None:
            caller.progress(max(0, refresher.files_seen - refresher.pending), refresher.files_seen)

        refresher.wait(None if caller.patient else seconds, report)

    def _stamped(self, result: Answer, stale: str = "") -> Answer:
        pending = self.refresher.pending
        with self.store.database.reading() as db:
            archived = (
                "SELECT count(*) FROM files WHERE path > CAST('archive:' AS BLOB) AND path < CAST('archive;' AS BLOB)"
            )
            files, kept = db.execute(f"SELECT (SELECT count(*) FROM files), ({archived})").fetchone()
        total = max(files - kept, self.refresher.files_seen, pending) if pending else files - kept
        result.index = IndexState(pending > 0, bool(stale), total - pending, total, stale)
        if not total and not kept and not stale:
            from agent_history_core.queries.status.logic import no_history

            result.notes.append(no_history(self.store))
        return result

    def _refresh(self, request: requests.Refresh, caller: Caller) -> Answer:
        before = self.refresher.totals
        if request.rebuild:
            self.refresher.rebuild()
        seen = len(self.refresher.update().seen)
        self._wait(caller, _REFRESH_WAIT_SECONDS)
        changed, removed, size = (now - then for now, then in zip(self.refresher.totals, before, strict=True))
        return self._stamped(
            RefreshResult(files_seen=seen, files_changed=changed, files_removed=removed, bytes_read=size)
        )

    def _status(self, request: requests.Status, caller: Caller) -> Answer:
        from agent_history_core.queries.status.logic import status
        from agent_history_core.queries.status.verify import verify

        stale = self._freshen(caller) if request.verify else ""
        plan = self.refresher.look()
        found = verify(self.store, plan) if request.verify else []
        with self.store.database.reading() as db:
            result = status(db, self.store, plan)
        if request.verify:
            result.verified = all(problem.kind == "behind" for problem in found) and not stale
            result.problems += found
        if self._keeper:
            self._keeper.describe(result)
        total = len(plan.seen)
        result.index = IndexState(bool(plan.changed), bool(stale), total - len(plan.changed), total, stale)
        return result

    def _forget(self, request: requests.Forget, caller: Caller) -> Answer:
        from agent_history_core.index.store import forget

        caller = msgspec.structs.replace(caller, patient=True)  # every copy of its text must be known
        self.refresher.update()
        self._wait(caller, 0)
        known = [pair for pair in self.store.policy.omissions.sessions if pair[1] == request.session_id]
        if request.undo:
            entry = forget.remember(self.store, request.session_id)
            source, session_id = entry.source, entry.session_id
            self.refresher.update()
            self._wait(caller, 0)
        elif known:
            source, session_id = known[0]
        else:
            with self.store.database.reading() as db:
                session, agent = History(db).find(request.session_id)
            if agent:
                raise UsageError(f"that is a subagent run; forget its session, {session.sid}")
            source, session_id = session.source, session.sid
            forget.forget(self.store, source, session_id)
        return self._stamped(ForgetResult(session_id=session_id, source=source, forgotten=not request.undo))


def _printable(request: requests.Request) -> requests.Request:
    """SQLite takes no lone surrogate, and an error message should echo no terminal escape."""
    texts = {name: printable(value) for name, value in msgspec.structs.asdict(request).items() if type(value) is str}
    return msgspec.structs.replace(request, **texts)
