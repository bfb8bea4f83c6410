"""The projects, and one project with its lessons, skills and files."""

from agent_history_core.errors import UsageError
from agent_history_core.queries.file_history.types import FileResult
from agent_history_core.queries.lessons import text as lessons_text
from agent_history_core.queries.lessons.types import EVERY_PROJECT, LessonsResult
from agent_history_core.queries.overview.types import OverviewResult
from agent_history_core.queries.projects.types import ProjectsResult
from agent_history_core.queries.skills.types import SkillsResult
from agent_history_mcp.web import drawing
from agent_history_mcp.web.views.home import MOST_PROJECTS
from agent_history_mcp.web.visit import Page, Visit

_FILES = 10
_LESSONS = 8
_SKILLS = 10
_CHANGES = 20


def projects(visit: Visit) -> Page:
    limit = visit.number("limit", MOST_PROJECTS)
    return Page("projects.html", {"result": visit.ask(ProjectsResult, limit=limit, **visit.filters)})


def project(visit: Visit) -> Page:
    if not visit.text("project"):
        return projects(visit)
    result = visit.ask(OverviewResult, project=visit.text("project"), limit=visit.number("files", _FILES))
    graph = result.graph
    values = {
        "result": result,
        "file_lines": drawing.lines(graph.files, graph.sessions),
        "error_lines": drawing.lines(graph.errors, graph.sessions),
    }
    return Page("project.html", values)


def lessons(visit: Visit) -> Page:
    limit = visit.number("limit", _LESSONS)
    result = visit.ask(LessonsResult, project=visit.text("project") or EVERY_PROJECT, limit=limit)
    return Page("lessons.html", {"result": result, "limit": limit, "as_markdown": lessons_text.markdown(result)})


def skills(visit: Visit) -> Page:
    result = visit.ask(SkillsResult, limit=_SKILLS, draft=visit.text("draft"), **visit.filters)
    return Page("draft.html" if result.draft else "skills.html", {"result": result})


def file(visit: Visit) -> Page:
    if not visit.text("path"):
        raise UsageError("the address names no file; choose one on a project's page")
    limit = visit.number("limit", _CHANGES)
    result = visit.ask(FileResult, path=visit.text("path"), project=visit.text("project"), limit=limit)
    return Page("file.html", {"result": result, "limit": limit})
