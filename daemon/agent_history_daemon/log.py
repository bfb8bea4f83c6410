"""The rotating log. It holds counts, paths and error types, and never history text or queries."""

import logging
import sys
import threading
from logging.handlers import RotatingFileHandler

from agent_history_core import locations
from agent_history_core.errors import ConfigError, StorageError, unexpected

LOG = logging.getLogger("agent_history")


def path(index: str) -> str:
    return locations.runtime_path(index, "daemon.log")


def start(index: str) -> None:
    handlers: list[logging.Handler] = [
        RotatingFileHandler(path(index), maxBytes=1 << 20, backupCount=2, encoding="utf-8", errors="replace")
    ]
    if sys.stderr and sys.stderr.isatty():
        handlers.append(logging.StreamHandler())
    for handler in handlers:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        LOG.addHandler(handler)
    LOG.setLevel(logging.INFO)
    LOG.propagate = logging.raiseExceptions = False
    threading.excepthook = lambda failure: LOG.error("%s", unexpected(failure.exc_value or SystemError()))


def describe(error: Exception) -> str:
    """An error in words that are safe to log."""
    return str(error if isinstance(error, StorageError | ConfigError) else unexpected(error))
