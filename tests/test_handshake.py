"""The recorded handshake. After a change to the tools or the version, `python tests/test_handshake.py` renews it."""

import json
import tempfile
from contextlib import closing
from pathlib import Path

from agent_history_mcp import handshake
from support.machine import Machine

CLIENT = {"name": "test", "version": "1"}
STATELESS = "2026-07-28"
META = {
    handshake.VERSION_KEY: STATELESS,
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}


def openings(machine):
    """The replies to each way in which Claude Code and Codex open a connection, and the shims that gave them."""
    shim = machine.shim(greet=False)
    shims = [shim]
    results = {
        f"{method} {STATELESS}": shim.request(method, _meta=META) for method in ("server/discover", "tools/list")
    }
    for version in ("2025-06-18", "2025-11-25"):
        shims.append(shim := machine.shim(greet=False).greet(version))
        results |= {f"initialize {version}": shim.greeting, f"tools/list {version}": shim.request("tools/list")}
    return results, shims


def test_with_no_daemon_the_shim_opens_as_the_sdk_does_and_starts_a_child_only_for_a_call(machine):
    machine.claude("s1").turn("ferry")
    recorded, shims = openings(machine)
    assert not any(shim.children() for shim in shims)
    assert "s1" in shims[0].call("search_history", META, query="ferry")
    assert "s1" in shims[1].call("search_history", query="ferry") and shims[1].children()
    machine.daemon()
    assert "s1" in shims[2].call("search_history", query="ferry") and not shims[2].children()
    for name, live in openings(machine)[0].items():  # a later SDK may add fields
        assert recorded[name] == {key: live[key] for key in recorded[name]}, __doc__


def test_what_is_not_recorded_is_left_to_the_sdk(machine):
    shim = machine.shim(greet=False).greet("2024-11-05")
    assert shim.greeting["protocolVersion"] == "2024-11-05" and shim.children()
    other = machine.shim(greet=False)
    other.send("tools/list")  # before any handshake
    assert "error" in other.reply()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, closing(Machine(home)) as scratch:
        scratch.daemon()
        lines = [f"{json.dumps(name)}: {json.dumps(result)}" for name, result in openings(scratch)[0].items()]
    Path(handshake.PATH).write_text("{\n" + ",\n".join(lines) + "\n}\n")
