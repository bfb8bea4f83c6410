"""The list of projects as text."""

from agent_history_core.queries.common.style import Style, count, more_with_a_higher_limit
from agent_history_core.queries.projects.types import ProjectsResult, ProjectSummary


def render(result: ProjectsResult, style: Style) -> str:
    entries = [_entry(project, style) for project in result.results]
    together = [[line for entry in entries for line in entry]] if entries else []
    return style.page(result, together, "No projects.", more_with_a_higher_limit(entries, result.total))


def _entry(project: ProjectSummary, style: Style) -> list[str]:
    """Its path, which ends in its name, and below that its size."""
    sizes = [count(project.sessions, "session"), count(project.turns, "turn")]
    facts = " · ".join([*sizes, ", ".join(project.agents), style.date(project.updated)])
    return [*style.lines(style.path(project.project), look="bold"), *style.lines(facts, "   ", "dim")]
