"""The graph's entities: which ones a query names, how rare each is, and where they are mentioned."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from agent_history_core.extract import entities, failures, paths, terms
from agent_history_core.extract.topics import topics
from agent_history_core.index.derive import entity_id
from agent_history_core.queries.common.scope import AMONG, as_list

_LONGEST_QUERY = 20_000
_MOST_WORDS = 40


class Entity(NamedTuple):
    id: int
    name: str
    blocks: int
    rarity: float  # from 1, for an entity in one block, down to next to nothing


def _entities(db: sqlite3.Connection, condition: str, value: str) -> list[Entity]:
    rows = db.execute(f"SELECT id, name, blocks FROM entities WHERE {condition} ORDER BY name", (value,)).fetchall()
    total = db.execute("SELECT count(*) FROM blocks").fetchone()[0] + 2 if rows else 2
    return [Entity(key, name, n, (math.log(total / n) / math.log(total)) ** 2) for key, name, n in rows]


def named(db: sqlite3.Connection, query: str) -> list[Entity]:
    """The entities that a query spells out."""
    text = query[:_LONGEST_QUERY]
    words = [word.strip("`'\"?.,;()") for word in text.split()[:_MOST_WORDS]]
    lower = [word.lower() for word in words]
    names = {word for word in words if ":" in word} | {text}
    names.update(f"topic:{topic}" for topic in topics(text, terms.tokens(text)))
    names.update(f"topic:{a} {b}" for a, b in pairwise(lower))
    names.update(f"topic:{a} {b.removesuffix('s')}" for a, b in pairwise(lower))
    names.update(f"path:{path.removeprefix('./')}" for path in paths.file_names(text, 8))
    names.update(f"api:{word}" for word in words if word.lower() not in terms.STOP_WORDS)
    names.update(f"command:{' '.join(words[i : i + n])}" for n in (2, 3, 4) for i in range(len(words)))
    names.update(f"error:{kind}" for kind in (*failures.error_kinds(text), *lower))
    for line in failures.error_lines(text, failed=True):
        names.update(entities.error_entities(line))
    return _entities(db, f"id {AMONG}", as_list(map(entity_id, names)))


def within(db: sqlite3.Connection, blocks: Iterable[int]) -> list[Entity]:
    """The entities that occur together in some blocks."""
    return _entities(db, f"id IN (SELECT entity FROM mentions WHERE block {AMONG})", as_list(blocks))


def mentioning(db: sqlite3.Connection, entity: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT block FROM mentions WHERE entity = ?", (entity,))]


def relevance(db: sqlite3.Connection, found: list[Entity]) -> dict[int, float]:
    """For each block, how much of these entities it mentions, up to 1."""
    scores: dict[int, float] = defaultdict(float)
    telling = [entity for entity in found if entity.rarity > 0.1]
    total = max(0.5, sum(entity.rarity for entity in telling))
    for entity in telling:
        for block in mentioning(db, entity.id):
            scores[block] += entity.rarity / total
    return scores
