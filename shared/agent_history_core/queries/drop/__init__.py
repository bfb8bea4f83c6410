"""Taking a home out of the index."""

from agent_history_core.declaration import Declaration

DECLARATION = Declaration(
    command="drop",
    tool="",
    description="Take a history folder that is no longer read out of the index. The folder is not touched.",
    examples=("drop ~/Sync/old-laptop/history",),
    request="Drop",
    result="DropResult",
    logic="drop",
    position=2035,
    read_only=False,
    manages_index=True,
)
