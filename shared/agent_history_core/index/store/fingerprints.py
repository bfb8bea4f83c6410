"""Values that stay equal only while a part of the index is unchanged, so that what was made from it can be kept."""

from collections.abc import Iterable

from agent_history_core.index import meta
from agent_history_core.index.selection import AMONG, BlockRef, as_list
from agent_history_core.index.store.snapshot import Snapshot

# These change the stored or the derived rows of transcripts that were not read again.
_UPHEAVALS = (meta.IDENTITY, meta.POLICY, meta.DERIVATION, meta.PROJECTIONS, meta.BACKFILL, meta.UNINDEXED)
# A block that was stored before there were digests equals nothing, not even itself.
_CONTENT = "coalesce(digest, random()), inherited_mask"


def of_index(snapshot: Snapshot) -> tuple[object, ...]:
    """It changes with a rebuild, and when something is forgotten or excluded. The others hold only while it stays."""
    return tuple(meta.setting(snapshot.db, key) for key in _UPHEAVALS)


def of_blocks(snapshot: Snapshot, ids: Iterable[int]) -> dict[int, int]:
    """For each block, one of its messages."""
    rows = snapshot.db.execute(f"SELECT id, {_CONTENT} FROM blocks WHERE id {AMONG}", (as_list(ids),))
    return {block: hash((digest, str(mask))) for block, digest, mask in rows}  # as numbers, two masks may hash alike


def of_blocks_from(snapshot: Snapshot, ref: BlockRef, following: int) -> int:
    """Of the messages in a block, and in so many after it as `Snapshot.blocks_after` gives."""
    query = f"SELECT {_CONTENT} FROM blocks WHERE file = ? AND seq >= ? AND (messages OR id = ?) ORDER BY seq LIMIT ?"
    return hash(str(snapshot.db.execute(query, (ref.file, ref.seq, ref.id, 1 + following)).fetchall()))


def of_sessions(snapshot: Snapshot, keys: Iterable[int] | None = None) -> dict[int, int]:
    """For each session's key, one of its blocks, their places and all that is derived from them.

    A transcript gets a new token whenever it is read. Otherwise only its fellows can change it: those of its session,
    which are here too, and those that it shares turns with, which change its masks. It can also be moved, or be
    given a title.
    """
    first_block = "SELECT id FROM blocks WHERE file = files.id ORDER BY seq LIMIT 1"
    masks = "SELECT json_group_array(inherited_mask) FROM blocks WHERE file = files.id"
    numbers = f"files.id, token, files.messages, files.archived, turn_base, ({first_block})"
    of_file = f"printf('%d %d %d %d %d %d', {numbers}) || CASE WHEN shared THEN ({masks}) ELSE '' END || path"
    test, values = ("1", []) if keys is None else (f"sessions.id {AMONG}", [as_list(keys)])
    query = (
        f"SELECT sessions.id, CAST(group_concat({of_file}) || title AS BLOB)"
        f" FROM sessions CROSS JOIN files ON session = sessions.id WHERE {test} GROUP BY sessions.id"
    )
    rows = snapshot.db.execute(query, values)
    return {session: hash(state) for session, state in rows}


def of_transcripts(snapshot: Snapshot) -> int:
    """While it stays, transcripts have only grown, so each block's id still stands for the same place and start."""
    of_file = "generation || session || CASE WHEN shared THEN messages ELSE '' END"  # a fork's masks can change
    return hash(snapshot.db.execute(f"SELECT group_concat({of_file}) FROM files").fetchone())


def last_transcript(snapshot: Snapshot) -> int:
    return snapshot.db.execute("SELECT max(id) FROM files").fetchone()[0] or 0


def of_losses(snapshot: Snapshot, last: int) -> int:
    """It changes when a transcript up to that one is removed or loses a message, but not when one grows."""
    return hash(snapshot.db.execute("SELECT group_concat(generation) FROM files WHERE id <= ?", (last,)).fetchone())
