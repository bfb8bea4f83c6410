"""Who is asking, and how current the answer must be."""

from collections.abc import Callable
from enum import Enum
from typing import Any

from msgspec import Struct

_SECONDS_IN_A_DAY = 86400


class Freshness(Enum):
    """What must be taken in before a request is answered."""

    AS_IS = "as is"  # nothing: no transcript is read, and the answer is marked stale
    CURRENT = "current"  # all that has changed; but a backlog gets only a short wait, and the answer may be partial
    COMPLETE = "complete"  # a backlog too, for as long as the deadline allows


class Caller(Struct, frozen=True):
    """What is known of whoever asks: its folder, its time zone, and the session or call that it asks from."""

    cwd: str = "/"
    zone: str = ""  # the TZ variable, if it is set
    utc_offset: int = 0
    tool_use_id: str = ""  # some agents name the call
    thread_id: str = ""  # and some the session
    patient: bool = False  # unless a request says otherwise, it has no deadline and needs a complete index
    progress: Callable[[int, int], None] = lambda done, total: None
    zone_rules: bytes = b""  # its zone as the content of a zone file, since its files need not be ours
    is_an_agent: bool = False  # it asks over MCP


def from_greeting(greeting: dict[str, Any]) -> Caller:
    offset = greeting.get("utc_offset")
    if type(offset) is not int or abs(offset) >= _SECONDS_IN_A_DAY:
        offset = 0
    try:
        rules = bytes.fromhex(greeting.get("zone_rules", ""))
    except (TypeError, ValueError):
        rules = b""
    return Caller(str(greeting.get("cwd", "/")), str(greeting.get("zone", "")), offset, zone_rules=rules)
