"""A selection's blocks, session by session."""

import msgspec

from agent_history_core.index.narrowing import narrowed
from agent_history_core.index.selection import PLACED_BLOCKS, Selection
from agent_history_core.index.store.snapshot import Snapshot

_decode = msgspec.json.Decoder(list[int]).decode


def selected_by_session(snapshot: Snapshot, selection: Selection) -> dict[int, list[int]]:
    """The ids of those that hold a message of their own, in ascending order."""
    condition, values = narrowed(selection)
    query = f"SELECT session, json_group_array(id) FROM {PLACED_BLOCKS} WHERE messages AND {condition} GROUP BY session"
    return {session: sorted(_decode(ids)) for session, ids in snapshot.db.execute(query, values)}
