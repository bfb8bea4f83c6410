"""A project's overview as text. The graph's links are given by the sessions' numbers."""

from agent_history_core.queries.common.style import Style, count
from agent_history_core.queries.overview.types import ChangedFile, OverviewResult


def render(result: OverviewResult, style: Style) -> str:
    sections = [section for section in (_most_changed(result, style), *_graph(result, style)) if len(section) > 1]
    empty = f"No changed file and no error in {count(result.sessions_total, 'session')}."
    footer = "For more files, raise the limit." if result.files_total > len(result.files) else ""
    return style.page(result, sections, empty if result.sessions_total else "No sessions.", footer)


def _most_changed(result: OverviewResult, style: Style) -> list[str]:
    title = style.paint(f"Most changed files ({len(result.files)} of {result.files_total:,})", "bold")
    return [title, *(line for file in result.files for line in style.lines(_changes(file, style), "   "))]


def _changes(file: ChangedFile, style: Style) -> str:
    amount = f"{count(file.turns, 'turn')} in {count(file.sessions, 'session')}"
    return f"{style.path(file.name)} · {amount} · {style.date(file.updated)}"


def _graph(result: OverviewResult, style: Style) -> list[list[str]]:
    graph = result.graph
    numbers = {session.session_id: number for number, session in enumerate(graph.sessions, 1)}

    def linked(name: str, session_ids: list[str], others: int = 0) -> list[str]:
        shown = ", ".join(f"#{numbers[key]}" for key in session_ids)
        more = f" and {count(others, 'other')}" if others else ""
        return style.lines(f"{name} · in {shown}{more}", "   ")

    title = f"Selected sessions ({len(numbers)} of {result.sessions_total:,})"
    sessions = [style.paint(title, "bold")]
    for number, session in enumerate(graph.sessions, 1):
        sessions += style.heading(number, session)
    files = [style.paint("Files that these sessions changed", "bold")]
    for file in graph.files:
        files += linked(style.path(file.name), file.session_ids)
    errors = [style.paint("Errors that these sessions met", "bold")]
    for error in graph.errors:
        errors += linked(error.error, error.session_ids, error.sessions - len(error.session_ids))
    return [sessions, files, errors]
