"""The list of sessions as text."""

from agent_history_core.queries.common.style import Style, count
from agent_history_core.queries.listing.types import ListResult


def render(result: ListResult, style: Style) -> str:
    sections = [style.heading(None, session, count(session.turn_count, "turn")) for session in result.results]
    footer = f"{len(sections)} of {count(result.total, 'session')}."
    footer += f" More: {style.more(offset=result.next_offset)}." if result.next_offset else ""
    return style.page(
        result,
        [[line for lines in sections for line in lines]] if sections and style.agent else sections,
        "No sessions.",
        footer,
    )
