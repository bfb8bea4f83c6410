"""What can be asked, under one name. Each request is defined in its operation's folder."""

from agent_history_core.queries.blame.types import Blame
from agent_history_core.queries.common.types import Filtered, Limit, Offset, Project, Query, Request, SessionId
from agent_history_core.queries.file_history.types import FileHistory
from agent_history_core.queries.fixes.types import FindFix
from agent_history_core.queries.forget.types import Forget
from agent_history_core.queries.graph.types import SearchGraph
from agent_history_core.queries.handoff.types import Handoff
from agent_history_core.queries.lessons.types import ProjectLessons
from agent_history_core.queries.listing.types import ListSessions
from agent_history_core.queries.recent.types import RecentWork
from agent_history_core.queries.refresh.types import Refresh
from agent_history_core.queries.search.types import Search
from agent_history_core.queries.skills.types import SuggestSkills
from agent_history_core.queries.status.types import Status
from agent_history_core.queries.transcript.types import GetSession

__all__ = [
    "Blame",
    "FileHistory",
    "Filtered",
    "FindFix",
    "Forget",
    "GetSession",
    "Handoff",
    "Limit",
    "ListSessions",
    "Offset",
    "Project",
    "ProjectLessons",
    "Query",
    "RecentWork",
    "Refresh",
    "Request",
    "Search",
    "SearchGraph",
    "SessionId",
    "Status",
    "SuggestSkills",
]
