"""The ways in which agents open an MCP connection."""

from agent_history_mcp import handshake

STATELESS = "2026-07-28"
META = {
    handshake.VERSION_KEY: STATELESS,
    "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {},
}


def openings(machine):
    """The replies to each way of opening, and the shims that gave them."""
    shim = machine.shim(greet=False)
    shims = [shim]
    results = {
        f"{method} {STATELESS}": shim.request(method, _meta=META) for method in ("server/discover", "tools/list")
    }
    for version in ("2025-06-18", "2025-11-25"):
        shims.append(shim := machine.shim(greet=False).greet(version))
        results |= {f"initialize {version}": shim.greeting, f"tools/list {version}": shim.request("tools/list")}
    return results, shims
