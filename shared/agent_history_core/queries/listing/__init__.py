"""Which sessions are there?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="list",
    tool="list_sessions",
    description="List past sessions, the latest first.",
    examples=("list --project . --since 3d", "list --oneline | cut -f1,5"),
    request="ListSessions",
    result="ListResult",
    logic="list_sessions",
    position=70,
    oneline=True,
)
__getattr__ = moved_names(__name__)
