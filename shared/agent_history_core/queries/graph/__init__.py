"""Which files, commands, errors and commits belong to a subject?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="graph",
    tool="search_graph",
    description="Before starting on a task or topic: the files, commands, errors and commits of past work on it, "
    "then related sessions and their solutions.",
    examples=("graph 'redis timeout'",),
    request="SearchGraph",
    result="GraphResult",
    logic="search_graph",
    hint="A subject's files, commands, errors and commits: search_graph.",
    position=20,
    leaves_out_asking_turn=True,
)
__getattr__ = moved_names(__name__)
