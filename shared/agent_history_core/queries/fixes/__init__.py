"""Has this error happened before, and what cured it?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="fix",
    tool="find_fix",
    description="Find what cured an error before: the edit or command after which it passed, or that nothing did. "
    "Try this first when a command fails.",
    examples=("fix \"ModuleNotFoundError: No module named 'yaml'\"", "fix - < traceback.txt"),
    request="FindFix",
    result="FixResult",
    logic="find_fix",
    hint="A command failed: find_fix with the error.",
    position=30,
    leaves_out_asking_turn=True,
)
__getattr__ = moved_names(__name__)
