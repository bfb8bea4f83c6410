"""Bringing the index up to date on request."""

from agent_history_core.declaration import Declaration

DECLARATION = Declaration(
    command="refresh",
    tool="refresh_history_index",
    description="Bring the index up to date. Seldom needed: every query does so.",
    examples=("refresh", "refresh --rebuild"),
    request="Refresh",
    result="RefreshResult",
    logic="refresh",
    position=2010,
    read_only=False,
    manages_index=True,
    output_is_history=True,
)
