"""How a front end that stays open, such as the picker or the web page, asks its many questions."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from agent_history_core import locations
from agent_history_core.caller import from_greeting
from agent_history_core.errors import ChannelError, HistoryError
from agent_history_core.operations import OPERATIONS
from agent_history_core.queries.common.types import Answer
from agent_history_core.transport import protocol
from agent_history_mcp.cli import client

if TYPE_CHECKING:
    from agent_history_core.engine import Engine
    from agent_history_core.index.refresh.refresher import Refresher
    from agent_history_core.queries.status.types import StatusResult

SomeAnswer = TypeVar("SomeAnswer", bound=Answer)
_BY_RESULT = {operation.result: operation for operation in OPERATIONS if operation.read_only}
_SWEEP_LASTS_SECONDS = 1.0
_LAST_ANSWERS_SECONDS = 2.0  # for the questions that are under way at the close


class Reader:
    """Asks the daemon, or without one an engine that it keeps. It has only the operations that read.

    Any number of threads may ask at once. Unlike a single command, it does not wait for a first index to be complete:
    an answer says in `index` how far that has come. If it is `hasty`, its own engine spares even the usual short wait.
    """

    def __init__(self, sample: bool = False, hasty: bool = False) -> None:
        self.is_sample = sample
        self._is_hasty = hasty and not sample
        self._cleanup = ExitStack()
        self._changed = threading.Condition()  # guards the next three
        self._engine: Engine | None = None
        self._asking = 0
        self._is_closed = False
        self._caller = msgspec.structs.replace(from_greeting(protocol.greeting("cli")), patient=sample)

    def ask(self, result: type[SomeAnswer], **arguments: Any) -> SomeAnswer:
        """Run the operation that has this result. Raises HistoryError, or UsageError if an argument is wrong."""
        operation = _BY_RESULT[result]
        request, answer = operation.parse(arguments), None
        if not self.is_sample:
            with suppress(ChannelError):
                answer = client.ask_daemon(locations.index_path(), operation, arguments, show_progress=False)
        if answer is None:
            with self._inline() as engine:
                answer = engine.run(request, self._caller)
        assert isinstance(answer, result)
        return answer

    def close(self) -> None:
        """End any indexing of its own, with the worker processes. The next run takes up what is left."""
        with self._changed:
            self._is_closed = True
        if self._engine:
            self._engine.refresher.cancel()
        with self._changed:
            self._changed.wait_for(lambda: not self._asking, _LAST_ANSWERS_SECONDS)
        self._cleanup.close()

    @contextmanager
    def _inline(self) -> Iterator["Engine"]:
        with self._changed:
            if self._is_closed:
                raise HistoryError("the history has been closed")
            self._engine = self._engine or self._new_engine()
            self._asking += 1
        try:
            yield self._engine
        finally:
            with self._changed:
                self._asking -= 1
                self._changed.notify_all()

    def _new_engine(self) -> "Engine":
        from agent_history_core.frontends.inline_engine import InlineEngine, release_when_idle
        from agent_history_core.index.refresh.refresher import Refresher
        from agent_history_core.index.store.store import Store

        if self.is_sample:
            scratch = TemporaryDirectory(prefix="agent-history-sample-", ignore_cleanup_errors=True)
            store = Store(
                os.path.join(self._cleanup.enter_context(scratch), "index.sqlite"), client.sample_roots(), None
            )
        else:
            store = Store(locations.index_path(), locations.caller_places(), locations.config_path())
        self._cleanup.callback(store.database.close)
        release_when_idle(store)

        class HastyRefresher(Refresher):
            """Lets no question wait for a backlog."""

            def wait(self, seconds: float | None, progress: Callable[[], None] = lambda: None) -> None:
                super().wait(0, progress)

        refresher = HastyRefresher(store) if self._is_hasty else Refresher(store)
        return InlineEngine(refresher, _Sweeper(refresher, lambda: self._is_closed))


class _Sweeper:
    """Sweeps the homes before a request, unless it just did: keystrokes and a page's parts come in bursts."""

    def __init__(self, refresher: "Refresher", is_closed: Callable[[], bool]) -> None:
        self._refresher, self._is_closed = refresher, is_closed
        self._due = 0.0

    def catch_up(self) -> None:
        if time.monotonic() >= self._due and not self._is_closed():
            self._refresher.update()
            self._due = time.monotonic() + _SWEEP_LASTS_SECONDS

    def describe(self, status: "StatusResult") -> None:
        """It is no daemon, so it has nothing to add."""
