"""The request and the result of `list`."""

from agent_history_core.queries.common.types import Filtered, Limit, Listed, Offset, Result


class ListSessions(Filtered, kw_only=True):
    """Asks for the sessions that pass the filters."""

    limit: Limit = 20
    offset: Offset = 0


class ListResult(Result, kw_only=True):
    """One page of sessions, the latest first."""

    results: list[Listed] = []
    total: int = 0
    next_offset: int | None = None
