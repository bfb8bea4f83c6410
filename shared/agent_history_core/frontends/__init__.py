"""The ways in which an operation is offered: as an MCP tool, and as a command."""
