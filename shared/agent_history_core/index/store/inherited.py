"""The named read that leads from a fork to the turns that it began with."""

from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store.snapshot import Snapshot


def inherited_blocks(snapshot: Snapshot, session: int) -> list[BlockRef]:
    """The blocks of other sessions to which this session's copied turns are credited."""
    rows = snapshot.db.execute(
        "SELECT DISTINCT original.id FROM files AS fork CROSS JOIN blocks AS copy ON copy.file = fork.id"
        " CROSS JOIN blocks AS original ON original.turn_key = copy.turn_key"
        " CROSS JOIN files AS parent ON parent.id = original.file"
        " WHERE fork.session = ? AND fork.agent = '' AND copy.inherited_mask"
        " AND parent.session != fork.session AND parent.agent = '' AND parent.born <= fork.born",
        (session,),
    )
    return snapshot.blocks(block for (block,) in rows.fetchall())
