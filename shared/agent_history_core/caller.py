"""Who is asking."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct


class Caller(Struct, frozen=True):
    cwd: str = "/"
    zone: str = ""  # the TZ variable, if it is set
    utc_offset: int = 0
    tool_use_id: str = ""  # Claude Code names the call
    thread_id: str = ""  # Codex names the session
    patient: bool = False  # waits for a backlog to end
    progress: Callable[[int, int], None] = lambda done, total: None


def from_greeting(greeting: dict[str, Any]) -> Caller:
    offset = greeting.get("utc_offset")
    offset = offset if type(offset) is int and abs(offset) < 86400 else 0
    return Caller(str(greeting.get("cwd", "/")), str(greeting.get("zone", "")), offset)
