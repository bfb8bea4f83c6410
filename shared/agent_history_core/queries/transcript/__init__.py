"""What happened in this session or turn?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="show",
    tool="get_session",
    description="Read a past session a page at a time, as an outline, or one turn in full.",
    examples=("show 7c1e0a52", "show last --outline", "show 7c1e0a52 --turn -1", "show 7c1e0a52 --markdown > notes.md"),
    request="GetSession",
    result="SessionResult",
    logic="get_session",
    position=80,
    leaves_out_asking_turn=True,  # `last` and `current` depend on who asks
    paged=True,
)
__getattr__ = moved_names(__name__)
