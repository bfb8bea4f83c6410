"""Removing a session from everything that is stored, and undoing that."""

from agent_history_core.declaration import Declaration

DECLARATION = Declaration(
    command="forget",
    tool="",
    description="Remove a session from everything that this product stores. Its transcript is not touched.",
    examples=("forget 7c1e0a52", "forget --undo 7c1e0a52"),
    request="Forget",
    result="ForgetResult",
    logic="forget",
    position=2030,
    read_only=False,
    manages_index=True,
)
