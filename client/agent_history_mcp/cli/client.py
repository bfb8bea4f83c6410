"""Getting an answer: from the daemon if it serves this caller, and otherwise inline."""

import os
from contextlib import suppress
from typing import Any

import msgspec

from agent_history_core import locations
from agent_history_core.errors import ChannelError
from agent_history_core.operations import Operation
from agent_history_core.queries.common.types import Answer, Request
from agent_history_core.sources import SPECS
from agent_history_core.transport import protocol
from agent_history_mcp.cli import remote
from agent_history_mcp.cli.terminal import Progress

_SAMPLE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "sample")


def ask(operation: Operation, arguments: dict[str, Any], sample: bool = False, try_daemon: bool = True) -> Answer:
    request, index = operation.parse(arguments), locations.index_path()
    if sample:
        return _ask_sample(request)
    if try_daemon:
        with suppress(ChannelError):
            return ask_daemon(index, operation, arguments)
    return _ask_inline(index, locations.caller_places(), locations.config_path(), request)


def ask_daemon(index: str, operation: Operation, arguments: dict[str, Any], show_progress: bool = True) -> Answer:
    """Raises ChannelError if no daemon serves this caller."""
    reply = remote.ask(index, {"command": operation.command, "arguments": arguments}, show_progress)
    answer: Answer = msgspec.convert(reply["result"], operation.result)
    return answer


def sample_roots() -> list[locations.Root]:
    return [locations.root(source, os.path.join(_SAMPLE, source)) for source in SPECS]


def _ask_inline(index: str, roots: list[locations.Root], config: str | None, request: Request) -> Answer:
    from agent_history_core.caller import from_greeting
    from agent_history_core.frontends.inline_engine import InlineEngine
    from agent_history_core.index.refresh.refresher import Refresher
    from agent_history_core.index.store.store import Store

    store = Store(index, roots, config)
    try:
        with Progress() as progress:
            caller = msgspec.structs.replace(from_greeting(protocol.greeting("cli")), patient=True, progress=progress)
            return InlineEngine(Refresher(store)).run(request, caller)
    finally:
        store.database.close()


def _ask_sample(request: Request) -> Answer:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="agent-history-sample-") as folder:
        return _ask_inline(os.path.join(folder, "index.sqlite"), sample_roots(), None, request)
