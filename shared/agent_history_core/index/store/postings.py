"""The named reads of whole posting lists: from their packed copies where they have one, and else from FTS5."""

from collections.abc import Iterable, Sequence

from agent_history_core.index import posting_lists
from agent_history_core.index.packed_lists import PackedLists, matching
from agent_history_core.index.projections import packing
from agent_history_core.index.projections.text import STRESSED, is_a_prefix, phrase, rough_uses
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.system.arrays import Integers

_MOST_KEPT = 2_000_000  # postings


class Postings:
    """Owns the lists that were read from one snapshot, since a query's rewordings share most of their words."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._db = snapshot.db
        self._packed = PackedLists(self._db) if packing.has_begun(self._db) else None
        self._kept: dict[tuple[str, str], Integers] = {}
        self._postings = 0

    def passages(self, stems: Iterable[str]) -> Integers:
        """Those that hold any of the stems. Readings are no part of these."""
        return posting_lists.union(self._read("passages", phrase([stem]), stem) for stem in stems)

    def stressing(self, stems: Iterable[str]) -> Integers:
        return self.passages(STRESSED + stem for stem in stems)

    def with_any_phrase(self, phrases: Iterable[Sequence[str]]) -> Integers:
        return self._read("passages", " OR ".join(map(phrase, phrases)))

    def readings(self, stems: Iterable[str]) -> Integers:
        return posting_lists.union(self._read("readings", phrase([stem])) for stem in stems)

    def rough_uses(self, stem: str, at_most: int) -> int:
        """Like the function of that name, but from the list itself where that is at hand."""
        rows = self._kept.get(("passages", phrase([stem])))
        if rows is None:
            rows = self._packed_copy(stem)
        return rough_uses(self._db, stem, at_most) if rows is None or not len(rows) else min(len(rows), at_most)

    def _packed_copy(self, term: str) -> Integers | None:
        return self._packed.get(term) if self._packed and term and not is_a_prefix(term) else None

    def _read(self, table: str, match: str, term: str = "") -> Integers:
        """`term` is given where the match is just that, and so may have a packed copy."""
        rows = self._kept.get((table, match))
        if rows is None:
            rows = self._packed_copy(term)
            if rows is None:
                rows = matching(self._db, table, match)
            if self._postings < _MOST_KEPT:
                self._kept[table, match] = rows
                self._postings += len(rows)
        return rows
