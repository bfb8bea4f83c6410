"""drop: take a home out of the index, as if its agent had deleted every transcript in it."""

import os
from functools import partial

from agent_history_core import locations
from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError
from agent_history_core.index.store import inventory
from agent_history_core.locations import Root
from agent_history_core.queries.common.access import IndexAccess, shown
from agent_history_core.queries.drop.types import Drop, DropResult
from agent_history_core.sources import SPECS


def drop(access: IndexAccess, request: Drop, caller: Caller) -> DropResult:
    access.refresher.prepare()
    access.store.reload()
    path = os.path.normpath(os.path.join(caller.cwd, os.path.expanduser(request.path)))
    with access.store.snapshot() as snapshot:
        counts = {root: count for root, count in inventory.transcripts_by_root(snapshot).items() if _names(path, root)}
    if not counts:
        raise HistoryError(f"nothing is indexed from {shown(path)}; `agent-history status` lists the folders")
    if any(root in access.store.roots and locations.is_present(root) for root in counts):
        raise HistoryError(
            f"{shown(path)} would be read again at once: it is an agent's usual home, or a variable or [roots] names it"
        )
    for root in counts:
        access.write(partial(access.refresher.drop, root))
    access.write(access.refresher.update)  # which brings in what the archive keeps
    access.wait_for_backlog(None)
    return access.answer(lambda history: DropResult(path=shown(min(counts)[1]), files_removed=sum(counts.values())))


def _names(path: str, root: Root) -> bool:
    source, home = root
    return path == shown(home) or (source in SPECS and locations.root(source, path) == root)
