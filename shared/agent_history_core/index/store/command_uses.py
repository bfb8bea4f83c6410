"""Where commands of some names were run. A common one is in thousands of blocks, so only a few leave SQLite."""

from collections.abc import Iterable
from typing import NamedTuple

from agent_history_core.index.narrowing import narrowed
from agent_history_core.index.projections.entities import entity_id
from agent_history_core.index.selection import AMONG, PLACED_BLOCKS, Selection, as_list
from agent_history_core.index.store.snapshot import Snapshot


def _entities(names: Iterable[str]) -> str:
    return as_list(entity_id(f"command:{name}") for name in names)


class Use(NamedTuple):
    """A block that ran a command."""

    block: int
    started: int
    project: str  # the folder in which its session began


def latest_uses(snapshot: Snapshot, names: Iterable[str], limit: int) -> list[Use]:
    """Of the last so many blocks that ran any of them."""
    latest = (
        f"SELECT id, started, file FROM blocks WHERE id IN (SELECT block FROM mentions WHERE entity {AMONG})"
        " ORDER BY started DESC, turn_key, seq LIMIT ?"
    )
    query = (
        f"SELECT latest.id, latest.started, project FROM ({latest}) AS latest"
        " CROSS JOIN files ON files.id = file CROSS JOIN sessions ON sessions.id = session"
    )
    return list(map(Use._make, snapshot.db.execute(query, (_entities(names), limit))))


def fingerprint(snapshot: Snapshot, names: Iterable[str]) -> int:
    """Of which blocks ran any of them."""
    query = f"SELECT group_concat(block) FROM mentions WHERE entity {AMONG}"
    return hash(snapshot.db.execute(query, (_entities(sorted(names)),)).fetchone())


def messages_in(snapshot: Snapshot, block: int, names: Iterable[str]) -> int:
    """The mask of a block's messages that ran any of them."""
    query = f"SELECT messages FROM mentions WHERE block = ? AND entity {AMONG}"
    found = 0
    for (mask,) in snapshot.db.execute(query, (block, _entities(names))):
        found |= mask
    return found


def is_any_run_in(snapshot: Snapshot, selection: Selection, names: Iterable[str]) -> bool:
    condition, values = narrowed(selection)
    query = (
        f"SELECT 1 FROM {PLACED_BLOCKS} CROSS JOIN mentions ON block = place.id WHERE {condition} AND entity {AMONG}"
    )
    return snapshot.db.execute(query, (*values, _entities(names))).fetchone() is not None
