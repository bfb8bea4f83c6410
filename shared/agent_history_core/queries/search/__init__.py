"""Where was this said or done, and what was the answer?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="search",
    tool="search_history",
    description="Search past coding-agent sessions. Quotes the passages that answer, or says that the match is weak. "
    "Give 2-3 rewordings in `also`: they find much more.",
    examples=(
        "search 'how did we fix the redis timeout' --also 'socket_timeout connection pool'",
        "search '\"connection refused\"' --project . --since 2w",
    ),
    request="Search",
    result="SearchResult",
    logic="search",
    hint="'How did we fix X?' or 'why did we choose Y?': search_history, with two or three rewordings in `also`.",
    position=10,
    leaves_out_asking_turn=True,
    oneline=True,
)
__getattr__ = moved_names(__name__)
