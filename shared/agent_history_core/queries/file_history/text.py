"""A file's changes as text."""

from agent_history_core.queries.common.style import Style, count, more_with_a_higher_limit
from agent_history_core.queries.file_history.types import FileResult


def render(result: FileResult, style: Style) -> str:
    sections = [
        [
            *style.heading(number, change),
            *style.field("Change", f"{change.action} {style.path(change.path)} ({count(change.edits, 'edit')})"),
            *style.field("Request", change.prompt),
        ]
        for number, change in enumerate(result.results, 1)
    ]
    footer = more_with_a_higher_limit(sections, result.total)
    return style.page(result, sections, "No session changed that file.", footer)
