"""The clients: the MCP shim, the CLI, setup and the conversation-search skill."""
