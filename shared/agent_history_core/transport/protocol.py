"""The conversation between a client and its host: one JSON message a line. Standard library only.

The client's first message is a greeting. The host answers `{"ok": true}` or gives its reason for refusing.
An empty message asks for a sign of life, and is answered by an empty message.
"""

import json
import os
import time
from typing import Any

from agent_history_core import __version__, locations
from agent_history_core.errors import ChannelError
from agent_history_core.system import timeouts, zones
from agent_history_core.transport import Channel, connect

VERSION = f"{__version__}/1"  # the release, and this protocol
PING = b""
AT_REST = b"at rest"  # a shim asks its child so, which says the same if it has nothing left to write
# A hook does not know its release, since it imports nothing. It goes on with its payload, and gets what to print.
HOOK_GREETING = {"kind": "hook", "protocol": 1}
_FIRST_WITH_THIS_PROTOCOL = [0, 1, 0]


def release_of(version: object) -> list[int]:
    """The numbers in a greeting's version, to compare."""
    return [int(part) for part in str(version)[:40].partition("/")[0].split(".") if part.isdecimal()]


def can_serve(greeting: dict[str, Any]) -> bool:
    """A shim only relays, and runs for days, so one of an earlier release is served too. A CLI is not."""
    version = greeting.get("version")
    if version == VERSION:
        return True
    has_this_protocol = str(version).partition("/")[2] == VERSION.partition("/")[2]
    is_earlier = _FIRST_WITH_THIS_PROTOCOL <= release_of(version) < release_of(VERSION)
    return greeting.get("kind") == "mcp" and has_this_protocol and is_earlier


def encode(message: Any) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def decode(line: bytes) -> dict[str, Any]:
    """A message's object; empty if it is anything else."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def greeting(kind: str) -> dict[str, Any]:
    """Who is calling. `kind` is mcp, cli or stop."""
    try:
        cwd = os.getcwd()
    except OSError:
        cwd = os.path.expanduser("~")
    return {
        "version": VERSION,
        "kind": kind,
        "cwd": cwd,
        "zone": os.environ.get("TZ", ""),
        "zone_rules": zones.own_rules().hex(),
        "utc_offset": time.localtime().tm_gmtoff,
        "roots": locations.caller_roots(),
    }


def greet(index: str, kind: str) -> tuple[Channel, dict[str, Any]] | None:
    """Connect to the daemon, and return its answer. None if no daemon answers."""
    try:
        channel = connect(index, timeouts.GREETING)
    except ChannelError:
        return None
    try:
        channel.send(encode(greeting(kind)))
        return channel, decode(channel.receive(timeouts.GREETING) or b"")
    except ChannelError:
        channel.close()
        return None


def reach_daemon(index: str, kind: str) -> Channel | None:
    """A channel to a daemon that will serve this caller, if there is one."""
    found = greet(index, kind)
    if found is None:
        return None
    channel, answer = found
    if not answer.get("ok"):
        channel.close()
        return None
    return channel
