"""The names under which 0.1.0 had each result's text."""

from agent_history_core.queries.common.style import size
from agent_history_core.queries.file_history.text import render as file_history
from agent_history_core.queries.fixes.text import render as fixes
from agent_history_core.queries.forget.text import render as forget
from agent_history_core.queries.graph.text import render as graph
from agent_history_core.queries.listing.text import render as listing
from agent_history_core.queries.recent.text import render as recent
from agent_history_core.queries.refresh.text import render as refresh
from agent_history_core.queries.search.text import render as search
from agent_history_core.queries.skills.text import render as skills
from agent_history_core.queries.status.text import render as status
from agent_history_core.queries.transcript.text import markdown
from agent_history_core.queries.transcript.text import render as transcript

__all__ = [
    "file_history",
    "fixes",
    "forget",
    "graph",
    "listing",
    "markdown",
    "recent",
    "refresh",
    "search",
    "size",
    "skills",
    "status",
    "transcript",
]
