"""Serving connections, each in its own thread."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import msgspec

from agent_history_core import locations
from agent_history_core.caller import Caller, from_greeting
from agent_history_core.engine import Engine
from agent_history_core.errors import ChannelError, HistoryError, UsageError, unexpected
from agent_history_core.frontends import commandline
from agent_history_core.frontends.hook.recall import Recall
from agent_history_core.frontends.mcp import connection
from agent_history_core.operations import BY_COMMAND, Operation
from agent_history_core.queries.common.style import Style
from agent_history_core.sources import SPECS
from agent_history_core.system import timeouts
from agent_history_core.transport import Channel, Listener, protocol
from agent_history_daemon import descriptors

_SPARE_CONNECTIONS = 8  # so that a full daemon can still say so, and be told to stop


class Host:
    """Owns the daemon's connections: decides whom to serve, and hands their requests to the engine."""

    def __init__(
        self,
        engine: Engine,
        recall: Recall,
        stop: Callable[[], None],
        outdated: Callable[[], None],
        on_error: Callable[[Exception], None],
    ) -> None:
        self._recall = recall
        self._engine, self._stop, self._outdated, self._on_error = engine, stop, outdated, on_error
        self._most_callers = descriptors.most_callers()
        self._places = threading.Semaphore(self._most_callers)
        self._connections = threading.Semaphore(self._most_callers + _SPARE_CONNECTIONS)

    def run(self, listener: Listener) -> None:
        with suppress(ChannelError):
            while True:
                channel = listener.accept()
                if self._connections.acquire(blocking=False):
                    threading.Thread(target=self._serve, args=(channel,), daemon=True, name="connection").start()
                else:
                    channel.close()  # the client is served inline

    def _serve(self, channel: Channel) -> None:
        has_place = False
        try:
            greeting = protocol.decode(channel.receive(timeouts.CLIENT_GREETING) or b"")
            has_place = self._places.acquire(blocking=False)
            refusal = self._refusal(greeting, has_place)
            channel.send(
                protocol.encode({"ok": not refusal, "reason": refusal, "pid": os.getpid(), "version": protocol.VERSION})
            )
            if refusal:
                if protocol.release_of(greeting.get("version")) > protocol.release_of(protocol.VERSION):
                    self._outdated()
            elif greeting["kind"] == "stop":
                self._stop()
            elif greeting["kind"] == "hook":
                channel.send(self._hook_reply(channel.receive(timeouts.HOOK) or b""))
            elif greeting["kind"] == "mcp":
                connection.serve(channel, self._engine, from_greeting(greeting), self._on_error)
            else:
                self._serve_command(channel, from_greeting(greeting))
        except ChannelError:
            pass
        except Exception as error:
            self._on_error(error)
        finally:
            channel.close()
            if has_place:
                self._places.release()
            self._connections.release()

    def _refusal(self, greeting: dict[str, Any], has_place: bool) -> str:
        if greeting.get("kind") == "stop":
            return ""
        if greeting == protocol.HOOK_GREETING:  # it is over in a moment, so it needs no place
            return ""
        if not protocol.can_serve(greeting):
            return "it runs another version"
        if not has_place:
            return f"it already serves the {self._most_callers} callers that it has room for"
        try:
            roots = msgspec.convert(greeting.get("roots"), list[locations.Root])
        except msgspec.ValidationError:
            return "the greeting is garbled"
        if greeting.get("kind") not in ("mcp", "cli") or any(root[0] not in SPECS for root in roots):
            return "the greeting is garbled"
        with suppress(HistoryError):  # the query reports it
            self._engine.store.reload()
        watched, unread = self._engine.store.roots, self._engine.store.config.unread
        wanted = (root for root in roots if root[0] not in unread)
        unwatched = [root[1] for root in wanted if root not in watched and locations.is_present(root)]
        return f"it does not watch {unwatched[0]}" if unwatched else ""

    def _hook_reply(self, payload: bytes) -> bytes:
        try:
            return self._recall.respond(payload)
        except Exception as error:
            self._on_error(error)
            return b""

    def _serve_command(self, channel: Channel, caller: Caller) -> None:
        """One request. Until its reply, the progress so far is sent as a sign of life."""
        message = protocol.decode(channel.receive(timeouts.CLIENT_GREETING) or b"")
        progress = [0, 0]

        def report(done: int, total: int) -> None:
            progress[:] = done, total

        caller = msgspec.structs.replace(caller, progress=report, patient=message.get("command") == "refresh")
        reply: Future[bytes] = Future()
        threading.Thread(
            target=lambda: reply.set_result(self._reply(message, caller)), daemon=True, name="command"
        ).start()
        while True:
            try:
                channel.send(reply.result(timeouts.HEARTBEAT))
                return
            except TimeoutError:
                channel.send(protocol.encode({"progress": progress}))

    def _reply(self, message: dict[str, Any], caller: Caller) -> bytes:
        try:
            operation, arguments = BY_COMMAND.get(str(message.get("command"))), message.get("arguments", {})
            if operation is None or not isinstance(arguments, dict):
                raise UsageError("the request is garbled")
            if "argv" in message:
                return protocol.encode(self._as_typed(operation, message, caller))
            return msgspec.json.encode({"result": self._engine.run(operation.parse(arguments), caller)})
        except Exception as error:
            self._on_error(error)
            known = error if isinstance(error, HistoryError) else unexpected(error)
            return protocol.encode({"error": str(known), "exit_code": known.exit_code})

    def _as_typed(self, operation: Operation, message: dict[str, Any], caller: Caller) -> dict[str, str]:
        """Run a command line, and return what it prints."""
        try:
            given = commandline.parser_of(operation.command).parse_args(message["argv"])
        except UsageError as error:
            return {"unparsed": str(error)}
        result = self._engine.run(operation.parse(commandline.values(operation, given)), caller)
        return commandline.output(operation, result, given, Style(message["width"], message["colour"]))._asdict()
