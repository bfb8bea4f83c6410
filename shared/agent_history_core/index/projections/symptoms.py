"""What commands complained of, by keys that are equal whenever the same mistake is made again."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from agent_history_core.extract.symptoms import symptoms
from agent_history_core.index.narrowing import narrowed
from agent_history_core.index.projections.base import TableProjection
from agent_history_core.index.projections.content import BlockContent
from agent_history_core.index.selection import AMONG, PLACED_BLOCKS, REF_COLUMNS, BlockRef, Selection, as_list

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot


class SymptomRow(NamedTuple):
    """One complaint of one command, and where it stands."""

    key: str
    line: str
    time: int
    position: int
    folder: str  # where the session was working
    source: str
    ref: BlockRef


class Complaint(NamedTuple):
    """A key, and one of the messages that have it."""

    key: str
    line: str
    block: int
    position: int
    sessions: int  # that have the key


class Symptoms(TableProjection):
    """Owns `symptoms`, which is searched by a key."""

    name = "symptoms"
    version = 3
    tables = ("symptoms",)
    schema = """
CREATE TABLE symptoms (
    block INT, position INT, key TEXT, line TEXT NOT NULL, time INT NOT NULL, PRIMARY KEY (block, position, key)
) WITHOUT ROWID;
CREATE INDEX symptoms_by_key ON symptoms (key);
"""

    @staticmethod
    def derive(block: BlockContent) -> list[tuple[int, str, str, int]]:
        return [
            (found.position, key, line, found.message.time)
            for found in block.messages
            for key, line in symptoms(found.message, found.errors)
        ]


PROJECTION = Symptoms
_PLACED = f"symptoms CROSS JOIN {PLACED_BLOCKS} ON place.id = block"
_WITH_FILES = "CROSS JOIN blocks ON blocks.id = block CROSS JOIN files ON files.id = file"
_SESSIONS = "count(DISTINCT session)"


def recurring_keys(snapshot: "Snapshot", selection: Selection, limit: int) -> list[str]:
    """Those that the selection met, and two sessions anywhere. The commonest in the selection comes first."""
    if selection.is_everything:
        query = f"SELECT key FROM symptoms {_WITH_FILES} GROUP BY key HAVING {_SESSIONS} > 1 ORDER BY {_SESSIONS} DESC"
        return [key for (key,) in snapshot.db.execute(f"{query}, key LIMIT ?", (limit,))]
    condition, values = narrowed(selection)
    met = f"SELECT key, count(DISTINCT session) AS here FROM symptoms JOIN {PLACED_BLOCKS} ON place.id = block"
    query = (
        f"SELECT key FROM ({met} WHERE {condition} GROUP BY key) CROSS JOIN symptoms USING (key) {_WITH_FILES}"
        " GROUP BY key HAVING count(DISTINCT session) > 1 ORDER BY here DESC, count(DISTINCT session) DESC, key LIMIT ?"
    )
    return [key for (key,) in snapshot.db.execute(query, (*values, limit))]


def keys_of_several_folders(snapshot: "Snapshot", limit: int) -> list[str]:
    """Those of the most sessions. A key has no more sessions than rows, so most keys need no closer look."""
    by_rows = "SELECT key, count(*) FROM symptoms GROUP BY key HAVING count(*) > 1 ORDER BY 2 DESC"
    closer = f"SELECT {_SESSIONS}, min(project) != max(project) FROM {_PLACED} WHERE key = ?"
    ranked: list[tuple[int, str]] = []
    for key, rows in snapshot.db.execute(by_rows).fetchall():
        if len(ranked) >= limit and rows < -ranked[limit - 1][0]:
            break
        sessions, has_several_folders = snapshot.db.execute(closer, (key,)).fetchone()
        if has_several_folders:
            insort(ranked, (-sessions, key))
    return [key for _, key in ranked[:limit]]


def fingerprint(snapshot: "Snapshot") -> int:
    """Of which blocks have which keys."""
    return hash(snapshot.db.execute("SELECT group_concat(block), group_concat(key) FROM symptoms").fetchone())


def blocks_by_key(snapshot: "Snapshot", selection: Selection) -> dict[str, set[int]]:
    condition, values = narrowed(selection)
    query = f"SELECT key, block FROM symptoms JOIN {PLACED_BLOCKS} ON place.id = block WHERE {condition}"
    found = defaultdict(set)
    for key, block in snapshot.db.execute(query, values):
        found[key].add(block)
    return found


def row_counts(snapshot: "Snapshot", keys: Iterable[str]) -> dict[str, int]:
    query = f"SELECT key, count(*) FROM symptoms WHERE key {AMONG} GROUP BY key"
    return dict(snapshot.db.execute(query, (as_list(keys),)))


def with_keys(snapshot: "Snapshot", keys: Iterable[str]) -> list[SymptomRow]:
    """The latest first."""
    rows = snapshot.db.execute(
        f"SELECT key, line, time, position, CASE folder WHEN '' THEN project ELSE folder END, source, {REF_COLUMNS}"
        f" FROM {_PLACED} WHERE key {AMONG} ORDER BY time DESC, sid, agent, seq DESC, position DESC, key",
        (as_list(keys),),
    )
    return [
        SymptomRow(key, line, time, position, folder, source, BlockRef(*ref))
        for key, line, time, position, folder, source, *ref in rows
    ]


def commonest(snapshot: "Snapshot", selection: Selection, left_out: Iterable[int]) -> list[Complaint]:
    """The latest of each key, outside some blocks. Those of the most sessions lead, then the most frequent."""
    condition, values = selection.condition()
    rows = snapshot.db.execute(
        "SELECT key, line, block, position, count(DISTINCT session) AS met, max(time) AS latest"
        f" FROM {_PLACED} WHERE NOT block {AMONG} AND {condition}"
        " GROUP BY key ORDER BY met DESC, count(*) DESC, latest DESC, length(key) DESC, key",
        (as_list(left_out), *values),
    )
    return [Complaint._make(fields) for *fields, _ in rows]
