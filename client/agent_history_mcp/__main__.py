"""`python -m agent_history_mcp` starts the MCP server."""

from agent_history_mcp.shim import main

main()
