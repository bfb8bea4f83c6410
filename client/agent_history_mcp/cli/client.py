"""Getting an answer: from the daemon if it serves this caller, and otherwise inline."""

import os
from contextlib import suppress
from typing import Any

import msgspec

from agent_history_core import locations, protocol
from agent_history_core.errors import ChannelError, HistoryError, UsageError
from agent_history_core.operations import Operation
from agent_history_core.requests import Request
from agent_history_core.results import Answer
from agent_history_mcp.cli.terminal import Progress

_SAMPLE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "sample")


def ask(operation: Operation, arguments: dict[str, Any], sample: bool = False) -> Answer:
    request, progress = operation.parse(arguments), Progress()
    try:
        if sample:
            return _ask_sample(request, progress)
        index = locations.index_path()
        with suppress(ChannelError):
            return _ask_daemon(index, operation, arguments, progress)
        return _ask_inline(index, locations.caller_roots(), locations.config_path(), request, progress)
    finally:
        progress.clear()


def _ask_daemon(index: str, operation: Operation, arguments: dict[str, Any], progress: Progress) -> Answer:
    channel = protocol.reach_daemon(index, "cli")
    if channel is None:
        raise ChannelError("no daemon serves this caller")
    try:
        channel.send(protocol.encode({"command": operation.command, "arguments": arguments}))
        while "progress" in (reply := protocol.decode(channel.receive(protocol.SILENCE_SECONDS) or b"")):
            progress(*reply["progress"])
    finally:
        channel.close()
    if "error" in reply:
        raise (UsageError if reply.get("exit_code") == UsageError.exit_code else HistoryError)(reply["error"])
    if "result" not in reply:
        raise ChannelError("the daemon does not answer")
    answer: Answer = msgspec.convert(reply["result"], operation.result)
    return answer


def _ask_inline(
    index: str, roots: list[locations.Root], config: str | None, request: Request, progress: Progress
) -> Answer:
    from agent_history_core.caller import from_greeting
    from agent_history_core.engine import Engine
    from agent_history_core.index.refresh import Refresher
    from agent_history_core.index.store import Store

    store = Store(index, roots, config)
    caller = msgspec.structs.replace(from_greeting(protocol.greeting("cli")), patient=True, progress=progress)
    try:
        return Engine(Refresher(store)).run(request, caller)
    finally:
        store.database.close()


def _ask_sample(request: Request, progress: Progress) -> Answer:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="agent-history-sample-") as folder:
        roots = [locations.root(source, os.path.join(_SAMPLE, source)) for source in locations.AGENTS]
        return _ask_inline(os.path.join(folder, "index.sqlite"), roots, None, request, progress)
