"""Forgetting a session, and undoing that. The transcript itself is never touched."""

from agent_history_core.errors import BusyError, HistoryError
from agent_history_core.index.blocks import links
from agent_history_core.index.policy import Forgotten, load_forgotten, save_forgotten
from agent_history_core.index.store.database import setting
from agent_history_core.index.store.store import Store

_LOCK_SECONDS = 60


def forget(store: Store, source: str, session_id: str) -> None:
    index = store.database.path
    with store.database.writing(_LOCK_SECONDS) as db:
        files = "SELECT f.id FROM files f JOIN sessions s ON s.id = session WHERE sid = ? AND s.source = ?"
        blocks = db.execute(
            f"SELECT lead, chain, coalesce(skip, 0) FROM blocks JOIN contents ON block = id WHERE file IN ({files})",
            (session_id, source),
        )
        traces: dict[int, bytes] = {}
        for lead, chain, skip in blocks:  # what it inherited stays its parent's
            if own := b"".join(link for position, link in enumerate(links(chain)) if not skip >> position & 1):
                traces[lead] = traces.get(lead, b"") + own
        anchors = db.execute(f"SELECT DISTINCT key FROM anchors WHERE file IN ({files})", (session_id, source))
        entry = Forgotten(source, session_id, traces, tuple(row[0] for row in anchors))
        save_forgotten(index, [*load_forgotten(index), entry])
    _enforce(store)


def remember(store: Store, prefix: str) -> Forgotten:
    index = store.database.path
    with store.database.writing(_LOCK_SECONDS):
        entries = load_forgotten(index)
        matches = [e for e in entries if e.session_id == prefix] or [
            e for e in entries if e.session_id.startswith(prefix)
        ]
        if len(matches) != 1:
            raise HistoryError(f"{len(matches) or 'no'} forgotten sessions begin with {prefix!r}")
        save_forgotten(index, [entry for entry in entries if entry is not matches[0]])
    _enforce(store)
    return matches[0]


def _enforce(store: Store) -> None:
    store.reload()
    store.enforce_policy(_LOCK_SECONDS)
    with store.database.reading() as db:
        if setting(db, "policy") != store.policy.key:
            raise BusyError("the change is recorded, but a reader keeps old pages alive; run `agent-history refresh`")
