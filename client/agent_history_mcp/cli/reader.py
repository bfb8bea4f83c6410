"""How a front end that stays open, such as the picker or the web page, asks its many questions."""

import os
import threading
import time
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from agent_history_core import locations
from agent_history_core.caller import from_greeting
from agent_history_core.errors import ChannelError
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


class Reader:
    """Asks the daemon, or without one an engine that it keeps. It has only the operations that read.

    Any number of threads may ask at once. Unlike a single command, it does not wait for a first index to be complete:
    an answer says in `index` how far that has come.
    """

    def __init__(self, sample: bool = False) -> None:
        self.is_sample = sample
        self._cleanup = ExitStack()
        self._engine: Engine | None = None
        self._making_engine = threading.Lock()
        self._caller = msgspec.structs.replace(from_greeting(protocol.greeting("cli")), patient=sample)

    def ask(self, result: type[SomeAnswer], **arguments: Any) -> SomeAnswer:
        """Run the operation that has this result. Raises HistoryError, or UsageError if an argument is wrong."""
        operation = _BY_RESULT[result]
        request, answer = operation.parse(arguments), None
        if not self.is_sample:
            with suppress(ChannelError):
                answer = client.ask_daemon(locations.index_path(), operation, arguments, show_progress=False)
        answer = answer or self._inline().run(request, self._caller)
        assert isinstance(answer, result)
        return answer

    def close(self) -> None:
        self._cleanup.close()

    def _inline(self) -> "Engine":
        with self._making_engine:
            self._engine = self._engine or self._new_engine()
            return self._engine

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
        refresher = Refresher(store)
        return InlineEngine(refresher, _Sweeper(refresher))


class _Sweeper:
    """Sweeps the homes before a request, unless it just did: keystrokes and a page's parts come in bursts."""

    def __init__(self, refresher: "Refresher") -> None:
        self._refresher = refresher
        self._due = 0.0

    def catch_up(self) -> None:
        if time.monotonic() >= self._due:
            self._refresher.update()
            self._due = time.monotonic() + _SWEEP_LASTS_SECONDS

    def describe(self, status: "StatusResult") -> None:
        """It is no daemon, so it has nothing to add."""
