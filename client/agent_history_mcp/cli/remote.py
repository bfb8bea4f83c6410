"""One request to the daemon. Standard library only."""

from typing import Any

from agent_history_core.errors import ChannelError, HistoryError, UsageError
from agent_history_core.system import limits, timeouts
from agent_history_core.transport import protocol
from agent_history_mcp.cli.terminal import Progress


def ask(index: str, request: dict[str, Any], show_progress: bool = True) -> dict[str, Any]:
    """Raises ChannelError if no daemon serves this caller, or if it dies or falls silent."""
    message = protocol.encode(request)
    channel = protocol.reach_daemon(index, "cli") if len(message) < limits.REQUEST_BYTES else None
    if channel is None:
        raise ChannelError("no daemon serves this caller")
    try:
        channel.send(message)
        with Progress() as progress:
            while "progress" in (reply := protocol.decode(channel.receive(timeouts.SILENCE) or b"")):
                if show_progress:
                    progress(*reply["progress"])
    finally:
        channel.close()
    if "error" in reply:
        raise (UsageError if reply.get("exit_code") == UsageError.exit_code else HistoryError)(reply["error"])
    if not reply:
        raise ChannelError("the daemon does not answer")
    return reply
