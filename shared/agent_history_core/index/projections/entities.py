"""The graph: entities, and the messages that mention each."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from agent_history_core.extract.entities import entities
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.projections.content import BlockContent
from agent_history_core.index.selection import AMONG, PLACED_BLOCKS, Selection, as_list
from agent_history_core.sources.events import digest

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot

Mentions = dict[str, int]  # for each entity, the mask of the messages that mention it


class EntityRow(NamedTuple):
    """An entity, and the number of blocks that mention it."""

    id: int
    name: str
    blocks: int


class PathMention(NamedTuple):
    """A file that a block changed, read or spoke of, and the mask of the messages that did."""

    path: str
    block: int
    messages: int


@lru_cache(maxsize=1024)
def entity_id(name: str) -> int:
    """48 bits of a hash, so that a name leads to its rows without a lookup."""
    return digest(name.lower() if name.startswith("topic:") else name) >> 16


class Entities(Projection[Mentions]):
    """Owns `entities` and `mentions`."""

    name = "entities"
    version = 3
    tables = ("entities", "mentions")
    removes_by_block = True
    schema = """
CREATE TABLE entities (id INTEGER PRIMARY KEY, name TEXT NOT NULL, blocks INT NOT NULL);
CREATE TABLE mentions (
    block INT, entity INT,
    messages INT NOT NULL,  -- a bit for each of the block's messages that mentions it
    PRIMARY KEY (block, entity)
) WITHOUT ROWID;
CREATE INDEX mentions_by_entity ON mentions (entity);
"""

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        self._changes: Counter[int] = Counter()
        self._names: dict[int, str] = {}
        self._added: dict[int, dict[int, int]] = {}  # by block and entity: the mask

    @staticmethod
    def derive(block: BlockContent) -> Mentions:
        mentions: Mentions = {}
        for found in block.messages:
            for name in entities(found.message, found.tokens, found.errors, block.cwd):
                mentions[name] = mentions.get(name, 0) | 1 << found.position
        return mentions

    def add(self, block: int, rows: Mentions) -> None:
        ids = list(map(entity_id, rows))
        self._names.update(zip(ids, rows, strict=True))
        self._added[block] = dict(zip(ids, rows.values(), strict=True))
        self._changes.update(self._added[block].keys())

    def remove(self, block: int, rows: Mentions) -> None:
        self._changes.subtract(self._added.pop(block, {}).keys())
        mentioned = self.db.execute("SELECT entity FROM mentions WHERE block = ?", (block,))
        self._changes.subtract(entity for (entity,) in mentioned)
        self.db.execute("DELETE FROM mentions WHERE block = ?", (block,))

    def flush(self) -> None:
        added = ((block, *mention) for block, mentions in self._added.items() for mention in mentions.items())
        self.db.executemany("INSERT INTO mentions VALUES (?, ?, ?)", added)
        changes = [(key, self._names.get(key, ""), change) for key, change in sorted(self._changes.items()) if change]
        self.db.executemany(
            "INSERT INTO entities VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET blocks = blocks + excluded.blocks",
            changes,
        )
        fewer = [(key,) for key, _, change in changes if change < 0]
        self.db.executemany("DELETE FROM entities WHERE id = ? AND blocks <= 0", fewer)
        self._changes.clear()
        self._names.clear()
        self._added.clear()

    def check(self) -> list[str]:
        miscounted = "SELECT 1 FROM entities WHERE blocks != (SELECT count(*) FROM mentions WHERE entity = entities.id)"
        strays = "SELECT 1 FROM mentions WHERE block NOT IN (SELECT id FROM blocks)"
        return self.faults({"an entity's count is wrong": miscounted, "a mention has no block": strays})


PROJECTION = Entities


def with_names(snapshot: "Snapshot", names: Iterable[str]) -> list[EntityRow]:
    """Those of the names that are entities, in the order of their names."""
    query = f"SELECT id, name, blocks FROM entities WHERE id {AMONG} ORDER BY name"
    return list(map(EntityRow._make, snapshot.db.execute(query, (as_list(map(entity_id, names)),))))


def in_blocks(snapshot: "Snapshot", blocks: Iterable[int]) -> list[EntityRow]:
    mentioned = f"SELECT entity FROM mentions WHERE block {AMONG}"
    query = f"SELECT id, name, blocks FROM entities WHERE id IN ({mentioned}) ORDER BY name"
    return list(map(EntityRow._make, snapshot.db.execute(query, (as_list(blocks),))))


def blocks_mentioning(snapshot: "Snapshot", entity: int) -> list[int]:
    return [block for (block,) in snapshot.db.execute("SELECT block FROM mentions WHERE entity = ?", (entity,))]


def messages_mentioning(snapshot: "Snapshot", name: str) -> dict[int, int]:
    """For each block that mentions an entity, the mask of the messages that do."""
    return dict(snapshot.db.execute("SELECT block, messages FROM mentions WHERE entity = ?", (entity_id(name),)))


def paths_in_blocks(snapshot: "Snapshot", blocks: Iterable[int]) -> list[PathMention]:
    query = (
        "SELECT substr(name, length('path:') + 1), block, messages FROM mentions JOIN entities ON id = entity"
        f" WHERE block {AMONG} AND name GLOB 'path:*'"
    )
    return list(map(PathMention._make, snapshot.db.execute(query, (as_list(blocks),))))


def sessions_mentioning(snapshot: "Snapshot", name: str, selection: Selection, left_out: Iterable[int]) -> set[int]:
    """In any block of the selection, except those that are left out."""
    condition, values = selection.condition()
    query = (
        f"SELECT DISTINCT session FROM mentions CROSS JOIN {PLACED_BLOCKS} ON place.id = block"
        f" WHERE entity = ? AND NOT block {AMONG} AND {condition}"
    )
    return {session for (session,) in snapshot.db.execute(query, (entity_id(name), as_list(left_out), *values))}
