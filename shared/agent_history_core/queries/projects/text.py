"""The list of projects as text."""

from agent_history_core.queries.common.style import Style, count, more_with_a_higher_limit
from agent_history_core.queries.projects.types import ProjectsResult, ProjectSummary


def render(result: ProjectsResult, style: Style) -> str:
    sections = [_section(project, style) for project in result.results]
    return style.page(result, sections, "No projects.", more_with_a_higher_limit(sections, result.total))


def _section(project: ProjectSummary, style: Style) -> list[str]:
    sizes = [count(project.sessions, "session"), count(project.turns, "turn")]
    facts = " · ".join([*sizes, ", ".join(project.agents), style.date(project.updated)])
    return [
        *style.lines(project.name, look="bold"),
        *style.lines(style.path(project.project), "   ", "cyan"),
        *style.lines(facts, "   ", "dim"),
    ]
