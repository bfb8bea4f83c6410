"""The graph's entities: which ones a query names, how rare each is, and where they are mentioned."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from agent_history_core.extract import failures, paths, terms
from agent_history_core.extract.entities import error_entities
from agent_history_core.extract.topics import topics
from agent_history_core.index.projections import entities
from agent_history_core.index.projections.entities import EntityRow
from agent_history_core.index.store.snapshot import Snapshot

_LONGEST_QUERY = 20_000
_MOST_WORDS = 40
_TELLING_RARITY = 0.1


class Entity(NamedTuple):
    """An entity with its weight."""

    id: int
    name: str
    blocks: int
    rarity: float  # from 1, for an entity in one block, down to next to nothing

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]


def _weighed(snapshot: Snapshot, rows: list[EntityRow]) -> list[Entity]:
    if not rows:
        return []
    total = snapshot.block_count() + 2
    return [Entity(*row, rarity=(math.log(total / row.blocks) / math.log(total)) ** 2) for row in rows]


def named(snapshot: Snapshot, query: str) -> list[Entity]:
    """The entities that a query spells out."""
    text = query[:_LONGEST_QUERY]
    words = [word.strip("`'\"?.,;()") for word in text.split()[:_MOST_WORDS]]
    lower = [word.lower() for word in words]
    names = {word for word in words if ":" in word} | {text}
    names.update(f"topic:{topic}" for topic in topics(text, terms.tokens(text)))
    for first, second in pairwise(lower):
        names.update((f"topic:{first} {second}", f"topic:{first} {second.removesuffix('s')}"))
    names.update(f"path:{path.removeprefix('./')}" for path in paths.file_names(text, 8))
    names.update(f"api:{word}" for word in words if word.lower() not in terms.STOP_WORDS)
    for length in (2, 3, 4):
        names.update(f"command:{' '.join(words[start : start + length])}" for start in range(len(words)))
    names.update(f"error:{kind}" for kind in (*failures.error_kinds(text), *lower))
    for line in failures.error_lines(text, failed=True):
        names.update(error_entities(line))
    return _weighed(snapshot, entities.with_names(snapshot, names))


def within(snapshot: Snapshot, blocks: Iterable[int]) -> list[Entity]:
    """The entities that occur together in some blocks."""
    return _weighed(snapshot, entities.in_blocks(snapshot, blocks))


def relevance(snapshot: Snapshot, found: list[Entity]) -> dict[int, float]:
    """For each block, how much of these entities it mentions, up to 1."""
    scores: dict[int, float] = defaultdict(float)
    telling = [entity for entity in found if entity.rarity > _TELLING_RARITY]
    total = max(0.5, sum(entity.rarity for entity in telling))
    for entity in telling:
        for block in entities.blocks_mentioning(snapshot, entity.id):
            scores[block] += entity.rarity / total
    return scores
