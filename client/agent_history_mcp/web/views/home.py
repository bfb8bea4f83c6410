"""The home page, recent work, and the list of sessions."""

from agent_history_core.queries.listing.types import ListResult
from agent_history_core.queries.projects.types import ProjectsResult
from agent_history_core.queries.recent import text, wording
from agent_history_core.queries.recent.types import RecentResult, Work
from agent_history_mcp.web.activity import calendar
from agent_history_mcp.web.facts import FactStyle
from agent_history_mcp.web.visit import Page, Visit

MOST_PROJECTS = 500
_RECENT_SESSIONS = 10
_LISTED_SESSIONS = 50


def home(visit: Visit) -> Page:
    result = visit.ask(ProjectsResult, limit=MOST_PROJECTS, **visit.filters)
    return Page("home.html", {"result": result, "calendar": calendar(result.activity)})


def recent(visit: Visit) -> Page:
    limit = visit.number("limit", _RECENT_SESSIONS)
    result = visit.ask(RecentResult, limit=limit, **visit.filters)
    room = wording.BRIEF if visit.is_part else wording.MEDIUM

    def facts(work: Work) -> list[str]:
        return text.facts(work, FactStyle(), room)

    works = [work for project in result.projects for work in project.sessions]
    works.sort(key=lambda work: work.updated or "", reverse=True)
    values = {"result": result, "works": works, "limit": limit, "facts": facts, "whereabouts": wording.whereabouts}
    return Page("recent.html", values)


def sessions(visit: Visit) -> Page:
    limit, offset = visit.number("limit", _LISTED_SESSIONS), visit.number("offset")
    return Page("sessions.html", {"result": visit.ask(ListResult, limit=limit, offset=offset, **visit.filters)})
