"""What comes back, under one name. Each result is defined in its operation's folder."""

from agent_history_core.queries.blame.types import BlameResult, Origin
from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule, UsualCommand
from agent_history_core.queries.common.types import Correction, IndexState, Listed, Place, Result, Session
from agent_history_core.queries.file_history.types import Change, FileResult
from agent_history_core.queries.fixes.types import Diff, Fix, FixResult
from agent_history_core.queries.forget.types import ForgetResult
from agent_history_core.queries.graph.types import GraphResult, Relative
from agent_history_core.queries.handoff.types import HandoffResult
from agent_history_core.queries.lessons.types import LessonsResult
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
    "LessonsResult",
    "ListResult",
    "Listed",
    "Origin",
    "Pitfall",
    "Place",
    "Problem",
    "ProjectWork",
    "Quotation",
    "RecentResult",
    "RefreshResult",
    "Relative",
    "Result",
    "RootState",
    "Rule",
    "SearchResult",
    "Session",
    "SessionResult",
    "Skill",
    "SkillsResult",
    "StatusResult",
    "Turn",
    "UsualCommand",
    "Work",
]
