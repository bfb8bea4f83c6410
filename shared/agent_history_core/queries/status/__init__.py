"""What is indexed, and what is wrong?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="status",
    tool="",
    description="Show the daemon, the history folders, the index, and each problem with what to do about it.",
    examples=("status", "status --verify"),
    request="Status",
    result="StatusResult",
    logic="status",
    position=2020,
    manages_index=True,
    output_is_history=True,
)
__getattr__ = moved_names(__name__)
