"""What the daemon and the clients share: sources, index, queries and protocol."""

__version__ = "0.1.0"
