"""Running the SDK's server over one channel. Each has its own loop, so a slow client stalls nobody else."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from agent_history_core import __version__
from agent_history_core.caller import Caller
from agent_history_core.engine import Engine
from agent_history_core.errors import ChannelError, HistoryError, unexpected
from agent_history_core.extract.text import printable
from agent_history_core.frontends.mcp import tools
from agent_history_core.sources import SPECS
from agent_history_core.sources.formats.decoding import salvage
from agent_history_core.system import timeouts
from agent_history_core.transport import Channel, protocol

_CALLS_AT_ONCE = 4
_UNREAD_LINES = 64
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("mcp").propagate = False  # its messages quote requests


class _Lines:
    """A channel in the shape that the SDK's stdio transport reads and writes."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._loop = channel, asyncio.get_running_loop()
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self._room = threading.Semaphore(_UNREAD_LINES)
        threading.Thread(target=self._receive, daemon=True, name="receiver").start()

    def _receive(self) -> None:
        with suppress(RuntimeError):  # the loop has ended
            with suppress(ChannelError):
                while (line := self._channel.receive()) is not None:
                    if line == protocol.PING:
                        self._channel.send(protocol.PING)
                    elif self._room.acquire(timeout=timeouts.UNREAD_REQUESTS):
                        self._loop.call_soon_threadsafe(self._lines.put_nowait, _decoded(line))
                    else:
                        break
            self._loop.call_soon_threadsafe(self._lines.put_nowait, None)

    def __aiter__(self) -> "_Lines":
        return self

    async def __anext__(self) -> str:
        if (line := await self._lines.get()) is None:
            raise StopAsyncIteration
        self._room.release()
        return line

    async def write(self, text: str) -> None:
        self._channel.send(text.rstrip("\n").encode())

    async def flush(self) -> None:
        pass


def _decoded(line: bytes) -> str:
    """The SDK refuses a whole request for one lone surrogate, so those are replaced first."""
    if b"\\ud" in line.lower() and len(repaired := salvage(line)[0]) == 1:
        line = repaired[0]
    return line.decode(errors="replace")


def _first(meta: dict[str, Any], keys: list[str]) -> str:
    return next((str(meta[key]) for key in keys if key and meta.get(key)), "")


def _server(engine: Engine, caller: Caller, on_error: Callable[[Exception], None]) -> Server[Any]:
    calls = asyncio.Semaphore(_CALLS_AT_ONCE)

    async def list_tools(context: ServerRequestContext[Any], params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools.declared())

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        meta: dict[str, Any] = dict(context.meta or {})
        call_id = _first(meta, [spec.call_id_key for spec in SPECS.values()])
        session_id = _first(meta, [spec.session_id_key for spec in SPECS.values()])
        asking = msgspec.structs.replace(caller, tool_use_id=call_id, thread_id=session_id, is_an_agent=True)
        try:
            async with calls:
                text = await asyncio.to_thread(tools.call, engine, params.name, params.arguments or {}, asking)
            failed = False
        except Exception as error:
            on_error(error)
            text, failed = printable(str(error if isinstance(error, HistoryError) else unexpected(error))), True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    return Server(
        "agent-history",
        version=__version__,
        instructions=tools.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(
    channel: Channel,
    engine: Engine,
    caller: Caller,
    on_error: Callable[[Exception], None],
    make_loop: Callable[[], asyncio.AbstractEventLoop] | None = None,
) -> None:
    """Answer until the client goes."""

    async def run() -> None:
        lines: Any = _Lines(channel)
        server = _server(engine, caller, on_error)
        with suppress(ExceptionGroup):  # a write to a client that has gone
            async with stdio_server(lines, lines) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        channel.close()

    with asyncio.Runner(loop_factory=make_loop) as runner:
        runner.run(run())
