"""What a refresh did, as text."""

from agent_history_core.queries.common.style import Style, count, size
from agent_history_core.queries.refresh.types import RefreshResult


def render(result: RefreshResult, style: Style) -> str:
    counts = (
        f"{count(result.files_seen, 'file')} seen, {result.files_changed:,} changed, {result.files_removed:,} removed"
    )
    return style.page(result, [[f"{counts}; {size(result.bytes_read)} read."]])
