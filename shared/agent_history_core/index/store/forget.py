"""Forgetting a session, and undoing that. The transcript itself is never touched."""

import os
import sqlite3
from collections import defaultdict

from agent_history_core.errors import BusyError, HistoryError, StorageError
from agent_history_core.index.blocks import is_masked, split_hashes
from agent_history_core.index.forgotten import Forgotten, load_forgotten, save_forgotten
from agent_history_core.index.store import earlier_text, versions
from agent_history_core.index.store.snapshot import SessionRow, Snapshot
from agent_history_core.index.store.store import Store
from agent_history_core.locations import is_present
from agent_history_core.sources import SPECS
from agent_history_core.system import timeouts

_ITS_FILES = "SELECT files.id FROM files JOIN sessions ON sessions.id = session WHERE sid = ? AND sessions.source = ?"


def holds_the_only_copy(snapshot: Snapshot, session: SessionRow) -> bool:
    """Whether some of a session is left in no transcript that can be reached."""
    rows = snapshot.db.execute("SELECT source, home FROM files WHERE session = ? AND NOT archived", (session.id,))
    homes = {(source, os.fsdecode(home)) for source, home in rows}
    return bool(session.archived) or not all(source in SPECS and is_present((source, home)) for source, home in homes)


def forget(store: Store, session: SessionRow, is_only_copy: bool) -> Forgotten:
    index, source = store.database.path, session.source
    with store.database.writing(timeouts.FORGET_LOCK) as db:
        for (file,) in db.execute(_ITS_FILES, (session.sid, source)).fetchall():
            earlier_text.rescrub_transcript(db, file)  # its copies will have the new hashes
        rows = db.execute(f"SELECT DISTINCT key FROM anchors WHERE file IN ({_ITS_FILES})", (session.sid, source))
        anchors, traces = tuple(key for (key,) in rows), _traces(db, source, session.sid)
        entry = Forgotten(
            source, session.sid, traces, anchors, versions.reading_of(source), session.updated, is_only_copy
        )
        save_forgotten(index, [*load_forgotten(index), entry])
    _enforce(store)
    return entry


def _traces(db: sqlite3.Connection, source: str, session_id: str) -> dict[int, bytes]:
    """The hashes of the messages that the session wrote. What it inherited stays its parent's."""
    blocks = db.execute(
        "SELECT turn_key, message_hashes, coalesce(inherited_mask, 0) FROM blocks JOIN contents ON block = id"
        f" WHERE file IN ({_ITS_FILES})",
        (session_id, source),
    )
    traces: dict[int, bytes] = defaultdict(bytes)
    for turn_key, message_hashes, inherited_mask in blocks:
        for position, found in enumerate(split_hashes(message_hashes)):
            if not is_masked(inherited_mask, position):
                traces[turn_key] += found
    return dict(traces)


def remember(store: Store, prefix: str) -> Forgotten:
    index = store.database.path
    with store.database.writing(timeouts.FORGET_LOCK):
        entries = load_forgotten(index)
        beginning = [entry for entry in entries if entry.session_id.startswith(prefix)]
        matches = [entry for entry in beginning if entry.session_id == prefix] or beginning
        if len(matches) != 1:
            raise HistoryError(f"{len(matches) or 'no'} forgotten sessions begin with {prefix!r}")
        save_forgotten(index, [entry for entry in entries if entry is not matches[0]])
    _enforce(store)
    return matches[0]


def _enforce(store: Store) -> None:
    store.reload()
    debts = store.enforce_policy(timeouts.FORGET_LOCK)
    if debts.erasure:
        raise BusyError(
            "the change is in force, but a reader or a full disk keeps old pages alive; run `agent-history refresh`"
        )
    if debts.archive:
        raise StorageError("the change is in force, but the archive could not be purged; see `agent-history status`")
