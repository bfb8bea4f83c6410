"""The list of sessions as text."""

from agent_history_core.queries.common.style import Style, count
from agent_history_core.queries.listing.types import ListResult


def render(result: ListResult, style: Style) -> str:
    sections = [style.heading(None, session, count(session.turn_count, "turn")) for session in result.results]
    footer = f"{len(sections)} of {count(result.total, 'session')}."
    if result.next_offset:
        footer += f" More: {style.more(offset=result.next_offset)}."
    if sections and style.agent:  # one section, which spares the blank lines
        sections = [[line for section in sections for line in section]]
    return style.page(result, sections, "No sessions.", footer)
