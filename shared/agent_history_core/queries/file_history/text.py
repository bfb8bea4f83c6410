"""A file's changes as text."""

from agent_history_core.extract import paths
from agent_history_core.queries.common.request_text import request_fields
from agent_history_core.queries.common.style import Style, count, more_with_a_higher_limit
from agent_history_core.queries.file_history.types import Change, FileResult

_OTHER_PATHS = 5
_NOTHING = {
    "file": "No session changed that file.",
    "folder": "No session changed a file in that folder.",
    "lines": "No agent's edit in the history wrote those lines.",
}


def render(result: FileResult, style: Style) -> str:
    sections = [
        [
            *style.heading(number, change),
            *style.field("Change", _summary(change, style)),
            *request_fields(style, change.prompt, change.go_ahead, change.proposed),
        ]
        for number, change in enumerate(result.results, 1)
    ]
    footer = more_with_a_higher_limit(sections, result.total)
    return style.page(result, sections, _NOTHING[result.kind], footer)


def _summary(change: Change, style: Style) -> str:
    others = [paths.relative(path, change.project) for path in change.other_paths[:_OTHER_PATHS]]
    if left_out := len(change.other_paths) - len(others):
        others.append(f"{left_out} more")
    also = f"; also {', '.join(others)}" if others else ""
    return f"{change.action} {style.path(change.path)}{also} ({count(change.edits, 'edit')})"
