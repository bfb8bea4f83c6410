"""What did we work on yesterday?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="recent",
    tool="recent_work",
    description="Sum up work by project: goals, outcomes, files, commits, and what was left failing or unanswered. "
    "Without since, it covers the last week with any work.",
    examples=("recent --since yesterday --until yesterday", "recent --project ."),
    request="RecentWork",
    result="RecentResult",
    logic="recent_work",
    hint="'What did we work on yesterday?': recent_work.",
    position=50,
)
__getattr__ = moved_names(__name__)
