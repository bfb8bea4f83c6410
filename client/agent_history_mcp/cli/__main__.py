"""`python -m agent_history_mcp.cli` is `agent-history`."""

from agent_history_mcp.cli.main import main

main()
