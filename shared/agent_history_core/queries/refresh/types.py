"""The request and the result of `refresh`."""

from typing import Annotated

from msgspec import Meta

from agent_history_core.queries.common.types import Request, Result


class Refresh(Request, kw_only=True):
    """Asks that every history folder be compared with the index."""

    rebuild: Annotated[bool, Meta(description="Read every transcript again")] = False


class RefreshResult(Result, kw_only=True):
    """What the refresh found and read. A session in a database counts as one file."""

    files_seen: int
    files_changed: int
    files_removed: int
    bytes_read: int
