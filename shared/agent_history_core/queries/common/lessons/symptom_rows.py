"""The rows of each error. The machine's commonest have thousands, and every project's lessons begin with those."""

from typing import NamedTuple

from agent_history_core.index.projections import symptoms
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.index.store import fingerprints
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.memory import Era, Memory


class _Kept(NamedTuple):
    rows: list[SymptomRow]
    sessions: dict[int, int]  # the fingerprint of each that has a row

    @property
    def size(self) -> int:
        return 500 + sum(500 + len(row.line) for row in self.rows) + 100 * len(self.sessions)


_ROWS = Memory[_Kept](7 << 20, lambda kept: kept.size)


def rows_by_key(snapshot: Snapshot, era: Era, keys: list[str]) -> list[list[SymptomRow]]:
    """Each key's rows, the latest first. They are the same as before if their sessions are, and there are no more."""
    if not keys:
        return []
    sessions = fingerprints.of_sessions(snapshot)
    found = []
    for key, count in symptoms.row_counts(snapshot, keys).items():
        kept = _ROWS.get(era, key)
        if kept is None or len(kept.rows) != count or not kept.sessions.items() <= sessions.items():
            rows = symptoms.with_keys(snapshot, [key])
            kept = _Kept(rows, {row.ref.session: sessions[row.ref.session] for row in rows})
            _ROWS.put(era, key, kept)
        found.append(kept.rows)
    return found
