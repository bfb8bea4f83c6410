"""Which sessions are separate evidence. A fork repeats its parent, and an imported copy its original."""

from agent_history_core.index.store import provenance
from agent_history_core.index.store.snapshot import Snapshot


def families(snapshot: Snapshot) -> dict[int, str]:
    """For each session's key, the id of the first session in its line."""
    rows = snapshot.lineage()
    ids = {key: sid for key, sid, _ in rows}
    parents = {ids[copy]: ids[original] for copy, original in provenance.originals(snapshot).items()}
    parents |= {sid: parent for _, sid, parent in rows if parent}
    return {key: _first_in_line(sid, parents) if sid in parents else sid for key, sid in ids.items()}


def _first_in_line(sid: str, parents: dict[str, str]) -> str:
    line = [sid]
    while line[-1] in parents and parents[line[-1]] not in line:
        line.append(parents[line[-1]])
    return line[-1]
