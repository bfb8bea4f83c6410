"""The named reads of sessions that no person led, or that began as a copy of another agent's."""

from collections import defaultdict

import msgspec

from agent_history_core.index.blocks import HASH_BYTES, split_hashes
from agent_history_core.index.selection import AMONG, as_list
from agent_history_core.index.store.snapshot import Snapshot

_BLOCKS_OF_SESSIONS = "sessions CROSS JOIN files ON session = sessions.id CROSS JOIN blocks ON file = files.id"
_WITH_CONTENTS = f"{_BLOCKS_OF_SESSIONS} CROSS JOIN contents ON block = blocks.id"
_FIRST_HASH = f"substr(message_hashes, 1, {HASH_BYTES})"


def machine_run_sessions(snapshot: Snapshot) -> set[int]:
    return {session for (session,) in snapshot.db.execute("SELECT id FROM sessions WHERE machine_run")}


def is_machine_run(snapshot: Snapshot, session: int) -> bool:
    return bool(snapshot.db.execute("SELECT machine_run FROM sessions WHERE id = ?", (session,)).fetchone()[0])


def machine_run_blocks(snapshot: Snapshot) -> set[int]:
    query = f"SELECT json_group_array(blocks.id) FROM {_BLOCKS_OF_SESSIONS} WHERE machine_run"
    return msgspec.json.decode(snapshot.db.execute(query).fetchone()[0], type=set[int])


def errands(snapshot: Snapshot) -> set[int]:
    """The sessions that hold nothing but a run which an agent began for itself, such as a review of an approval."""
    return {session for (session,) in snapshot.db.execute("SELECT id FROM sessions WHERE machine_run AND NOT turns")}


def originals(snapshot: Snapshot) -> dict[int, int]:
    """For each imported session, the one that it was made from, if the index has that.

    Failing its id, that is the earliest session of another agent that opens alike in its project.
    """
    copies = snapshot.db.execute(
        "SELECT id, project, (SELECT min(id) FROM sessions WHERE sid = copy.imported_from AND source != copy.source"
        " AND messages) FROM sessions AS copy WHERE imported_from != ''"
    ).fetchall()
    found = {copy: original for copy, _, original in copies if original}
    if projects := {project for _, project, original in copies if not original}:
        return _opening_alike(snapshot, projects) | found
    return found


def _opening_alike(snapshot: Snapshot, projects: set[str]) -> dict[int, int]:
    """Many sessions open with the same prompt, so a reply must be the same too, if the copy has any."""
    rows = snapshot.db.execute(
        f"SELECT sessions.id, sessions.source, imported_from, project, message_hashes FROM {_WITH_CONTENTS}"
        f" WHERE project {AMONG} AND agent = '' AND seq = 0 AND blocks.messages ORDER BY sessions.started, sid",
        (as_list(projects),),
    )
    copies, others = [], defaultdict(list)
    for session, source, imported_from, project, hashes in rows:
        prompt, *replies = split_hashes(hashes)
        if imported_from:
            copies.append((session, source, (project, prompt), set(replies)))
        else:
            others[project, prompt].append((session, source, replies))
    found: dict[int, int] = {}
    for copy, source, opening, own_replies in copies:
        for other, other_source, replies in others[opening]:
            if other_source != source and (not own_replies or own_replies.intersection(replies)):
                found.setdefault(copy, other)
    return found


def copied_blocks(snapshot: Snapshot, copies: dict[int, int]) -> set[int]:
    """The blocks that these sessions took over from their originals. A source dates those before their transcript."""
    rows = snapshot.db.execute(
        f"SELECT session, blocks.id FROM {_BLOCKS_OF_SESSIONS} WHERE sessions.id {AMONG}"
        " AND agent = '' AND blocks.started BETWEEN 1 AND born - 1",
        (as_list(copies),),
    ).fetchall()
    undated = copies.keys() - {session for session, _ in rows}
    return {block for _, block in rows}.union(*(_opening_copies(snapshot, copy, copies[copy]) for copy in undated))


def _opening_copies(snapshot: Snapshot, copy: int, original: int) -> list[int]:
    """The blocks before the first turn that opens otherwise than any of the original's."""
    query = (
        f"SELECT blocks.id, turn_key, {_FIRST_HASH} FROM {_WITH_CONTENTS}"
        " WHERE sessions.id = ? AND agent = '' ORDER BY born, seq"
    )
    known = {opening for _, _, opening in snapshot.db.execute(query, (original,))}
    blocks, last_turn = [], None
    for block, turn, opening in snapshot.db.execute(query, (copy,)).fetchall():
        if turn != last_turn and opening not in known:
            break
        blocks.append(block)
        last_turn = turn
    return blocks


def sessions_among(snapshot: Snapshot, sessions: set[int], blocks: set[int]) -> set[int]:
    """Those of the sessions that have one of the blocks."""
    query = f"SELECT session, blocks.id FROM {_BLOCKS_OF_SESSIONS} WHERE sessions.id {AMONG}"
    return {session for session, block in snapshot.db.execute(query, (as_list(sessions),)) if block in blocks}
