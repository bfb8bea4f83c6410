"""The `agent-history` command."""
