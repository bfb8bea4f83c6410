"""What happened in this session or turn?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="show",
    tool="get_session",
    description="Read a past session a page at a time, or one turn in full.",
    examples=("show 7c1e0a52", "show 7c1e0a52 --turn 2", "show 7c1e0a52 --markdown > handover.md"),
    request="GetSession",
    result="SessionResult",
    logic="get_session",
    position=80,
    paged=True,
)
__getattr__ = moved_names(__name__)
