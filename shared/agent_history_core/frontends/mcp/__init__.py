"""The MCP server, which the daemon and the shim's inline child both run."""
