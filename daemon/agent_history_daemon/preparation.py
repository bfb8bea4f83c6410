"""Having the hooks' briefings ready before a session starts: they are made once the index has come to rest."""

import threading
from collections.abc import Callable

from agent_history_core.frontends.hook.recall import Recall
from agent_history_core.system.stamps import Stamp, stamp_of

_REST_SECONDS = 15.0


def prepare_briefings(
    recall: Recall, index: str, ended: threading.Event, on_error: Callable[[Exception], None]
) -> None:
    """Until the daemon ends. An idle daemon moves every change into the main file."""
    seen: Stamp | None = None
    prepared: Stamp | None = None
    while not ended.wait(_REST_SECONDS):
        before, seen = seen, stamp_of(index)
        log = stamp_of(index + "-wal")
        is_at_rest = seen == before and (log is None or not log.size)
        if is_at_rest and seen != prepared:
            prepared = seen
            try:
                recall.prepare()
            except Exception as error:
                on_error(error)
