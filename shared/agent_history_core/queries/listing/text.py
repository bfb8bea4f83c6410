"""The list of sessions as text."""

from agent_history_core.queries.common.rows import rows
from agent_history_core.queries.common.style import Printout, Style, count
from agent_history_core.queries.listing.types import ListResult

_EMPTY = "No sessions."


def render(result: ListResult, style: Style) -> str:
    sections = [style.heading(None, session, count(session.turn_count, "turn")) for session in result.results]
    if sections and style.agent:  # one section, which spares the blank lines
        sections = [[line for section in sections for line in section]]
    return style.page(result, sections, _EMPTY, _footer(result, style))


def oneline(result: ListResult, style: Style) -> Printout:
    footer = _footer(result, style) if result.next_offset else ""
    return rows(result, [(session, []) for session in result.results], footer if result.results else _EMPTY, style)


def _footer(result: ListResult, style: Style) -> str:
    footer = f"{len(result.results)} of {count(result.total, 'session')}."
    if result.next_offset:
        footer += f" More: {style.more(offset=result.next_offset)}."
    return footer
