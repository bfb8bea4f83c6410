"""A search that nobody asked for, so that the first real one need not import and prepare what it uses."""

import gc
from collections.abc import Callable
from contextlib import suppress

from agent_history_core.caller import Caller, Freshness
from agent_history_core.engine import Engine
from agent_history_core.errors import HistoryError
from agent_history_core.frontends.mcp import tools
from agent_history_core.operations import BY_COMMAND
from agent_history_core.queries.common.style import Style

_QUERY = "why did the tests in main.py fail after the last chnage"  # with a file and a typo, which have their own code


def warm_up(engine: Engine, on_error: Callable[[Exception], None]) -> None:
    search = BY_COMMAND["search"]
    try:
        tools.declared()
        with suppress(HistoryError):  # it is for a real query to report
            result = engine.run(search.parse({"query": _QUERY}), Caller(), freshness=Freshness.AS_IS)
            search.render(result, Style(agent=True))
    except Exception as error:
        on_error(error)
    gc.freeze()  # what was imported need not be traversed again
