"""What was dropped, as text."""

from agent_history_core.queries.common.style import Style, count
from agent_history_core.queries.drop.types import DropResult


def render(result: DropResult, style: Style) -> str:
    return style.page(result, [style.lines(f"Dropped {count(result.files_removed, 'file')} of {result.path}.")])
