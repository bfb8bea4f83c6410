"""The daemon: it keeps the index current, and answers the shim and the CLI."""
