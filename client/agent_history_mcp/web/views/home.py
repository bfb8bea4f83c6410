"""The home page, recent work, and the list of sessions."""

from agent_history_core.queries.listing.types import ListResult
from agent_history_core.queries.projects.types import ProjectsResult
from agent_history_core.queries.recent import text, wording
from agent_history_core.queries.recent.types import RecentResult
from agent_history_mcp.web.activity import calendar
from agent_history_mcp.web.facts import FactStyle
from agent_history_mcp.web.visit import Page, Visit

MOST_PROJECTS = 500
_RECENT_SESSIONS = 10
_LISTED_SESSIONS = 50
_SESSIONS_AT_HOME = 5
_OUTCOME_CHARS = 300
_QUICK_MESSAGES = 8000  # a report of more takes seconds, and would hold up the page that is opened next


def home(visit: Visit) -> Page:
    result = visit.ask(ProjectsResult, limit=MOST_PROJECTS, **visit.filters)
    is_indexing = result.index.partial  # each further question would then wait a while for more
    latest = [] if is_indexing else visit.ask(ListResult, limit=_SESSIONS_AT_HOME, **visit.filters).results
    values = {
        "result": result,
        "calendar": calendar(result.activity),
        "most_sessions": _SESSIONS_AT_HOME,
        "is_quick_to_sum_up": sum(session.messages for session in latest) <= _QUICK_MESSAGES,
    }
    return Page("home.html", values)


def recent(visit: Visit) -> Page:
    limit = visit.number("limit", _RECENT_SESSIONS)
    result = visit.ask(RecentResult, limit=limit, **visit.filters)
    works = [work for project in result.projects for work in project.sessions]
    works.sort(key=lambda work: work.updated or "", reverse=True)
    values = {
        "result": result,
        "works": works,
        "limit": limit,
        "outcome": lambda work: wording.shortened(work.outcome, _OUTCOME_CHARS),
        "facts": lambda work: text.facts(work, FactStyle(), wording.MEDIUM),
        "whereabouts": wording.whereabouts,
    }
    return Page("recent.html", values)


def sessions(visit: Visit) -> Page:
    limit, offset = visit.number("limit", _LISTED_SESSIONS), visit.number("offset")
    return Page("sessions.html", {"result": visit.ask(ListResult, limit=limit, offset=offset, **visit.filters)})
