"""What is related, perhaps in other words?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="graph",
    tool="search_graph",
    description="Find sessions related to a problem through shared files, errors, commands, packages and topics, "
    "even if they share no word with the query.",
    examples=("graph 'redis timeout'",),
    request="SearchGraph",
    result="GraphResult",
    logic="search_graph",
    hint="Related work in other words: search_graph.",
    position=20,
    leaves_out_asking_turn=True,
)
__getattr__ = moved_names(__name__)
