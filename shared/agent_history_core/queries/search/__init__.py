"""Where was this said or done?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="search",
    tool="search_history",
    description="Search past coding-agent sessions: prompts, answers, commands, edits and tool output. "
    "Forgives typos. Each hit gives the problem, the solution and the commands run.",
    examples=("search 'how did we fix the redis timeout'", "search '\"connection refused\"' --project . --since 2w"),
    request="Search",
    result="SearchResult",
    logic="search",
    hint="'How did we fix X?' or 'why did we choose Y?': search_history, then get_session to read the turn.",
    position=10,
    leaves_out_asking_turn=True,
)
__getattr__ = moved_names(__name__)
