"""The state of the index, the daemon and the setup."""

from contextlib import suppress

from agent_history_core.errors import HistoryError
from agent_history_core.queries.common.types import IndexState
from agent_history_core.queries.listing.types import ListResult
from agent_history_core.queries.status import text
from agent_history_core.queries.status.types import StatusResult
from agent_history_mcp.setup.report import complete
from agent_history_mcp.web.facts import FactStyle
from agent_history_mcp.web.visit import Page, Visit


def status(visit: Visit) -> Page:
    with suppress(HistoryError):  # a status tells of the same fault, and says more
        visit.ask(ListResult, limit=1)  # unlike a status, this takes in what is new
    result = visit.ask(StatusResult)
    visit.index = IndexState()  # the backlog and the problems say it
    if not visit.is_sample:
        complete(result)
    return Page("status.html", {"result": result, "facts": text.facts(result, FactStyle())})
