"""What comes back, under one name. Each result is defined in its operation's folder."""

from agent_history_core.queries.blame.types import BlameResult, Origin
from agent_history_core.queries.common.types import Correction, IndexState, Listed, Place, Result, Session
from agent_history_core.queries.file_history.types import Change, FileResult
from agent_history_core.queries.fixes.types import Diff, Fix, FixResult
from agent_history_core.queries.forget.types import ForgetResult
from agent_history_core.queries.graph.types import GraphResult, Relative
from agent_history_core.queries.handoff.types import HandoffResult
from agent_history_core.queries.listing.types import ListResult
from agent_history_core.queries.recent.types import ProjectWork, RecentResult, Work
from agent_history_core.queries.refresh.types import RefreshResult
from agent_history_core.queries.search.types import Hit, Quotation, SearchResult
from agent_history_core.queries.skills.types import Skill, SkillsResult
from agent_history_core.queries.status.types import DaemonState, Problem, RootState, StatusResult
from agent_history_core.queries.transcript.types import Command, Detail, SessionResult, Turn

Answer = Result | SessionResult | HandoffResult

__all__ = [
    "Answer",
    "BlameResult",
    "Change",
    "Command",
    "Correction",
    "DaemonState",
    "Detail",
    "Diff",
    "FileResult",
    "Fix",
    "FixResult",
    "ForgetResult",
    "GraphResult",
    "HandoffResult",
    "Hit",
    "IndexState",
    "ListResult",
    "Listed",
    "Origin",
    "Place",
    "Problem",
    "ProjectWork",
    "Quotation",
    "RecentResult",
    "RefreshResult",
    "Relative",
    "Result",
    "RootState",
    "SearchResult",
    "Session",
    "SessionResult",
    "Skill",
    "SkillsResult",
    "StatusResult",
    "Turn",
    "Work",
]
