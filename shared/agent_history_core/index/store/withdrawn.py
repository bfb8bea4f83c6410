"""Which turns were taken back. A transcript says so of its own, or of those in the transcripts before it."""

import sqlite3
from collections.abc import Sequence

from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.transcripts import decode_facts
from agent_history_core.sources.events import Facts

TurnInFile = tuple[int, int]  # a transcript, and a turn's place in it


def withdrawn_turns(snapshot: Snapshot, session: int) -> set[TurnInFile]:
    """Of a session's own transcripts."""
    rows = snapshot.db.execute("SELECT id, facts FROM files WHERE session = ? AND agent = ''", (session,))
    return withdrawn_among(snapshot.db, [(file, decode_facts(facts)) for file, facts in rows])


def withdrawn_originals(snapshot: Snapshot, session: int) -> set[int]:
    """The blocks, in any session, of the turns that this one took back. A fork may take back what it inherited."""
    query = "SELECT id FROM blocks WHERE turn_key IN (SELECT turn_key FROM blocks WHERE file = ? AND turn = ?)"
    return {block for turn in withdrawn_turns(snapshot, session) for (block,) in snapshot.db.execute(query, turn)}


def withdrawn_among(db: sqlite3.Connection, files: Sequence[tuple[int, Facts]]) -> set[TurnInFile]:
    """Of the transcripts of one session, each with its facts."""
    found: set[TurnInFile] = set()
    began_since = "SELECT turn FROM blocks WHERE file = ? GROUP BY turn HAVING min(time) >= ?"
    for file, facts in files:
        found.update((file, turn) for turn in facts.withdrawn)
        later = [other for _, other in files if other.rewound_to and other.born > facts.born]
        if later:
            since = min(other.rewound_to for other in later)
            found.update((file, turn) for (turn,) in db.execute(began_since, (file, since)))
    return found
