"""What did we work on yesterday?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="recent",
    tool="recent_work",
    description="A stand-up report by project: what was shipped (commits, pull requests), is open or is blocked. "
    "Without since, the last week with any work.",
    examples=("recent --since yesterday --until yesterday", "recent --project . --markdown"),
    request="RecentWork",
    result="RecentResult",
    logic="recent_work",
    hint="'What did we work on yesterday?': recent_work.",
    position=50,
    markdown=True,
)
__getattr__ = moved_names(__name__)
