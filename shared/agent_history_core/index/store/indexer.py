"""Keeping every projection equal to what the stored blocks give."""

import sqlite3
from collections.abc import Iterable
from typing import Any

from agent_history_core.index.blocks import unpack
from agent_history_core.index.projections import Derived, all_projections, derive
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.projections.content import Summary
from agent_history_core.index.store import versions

_BACKFILLED_PER_BATCH = 200


class Indexer:
    """Owns one transaction's projections, and passes each block's change on to them all."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._marks = versions.backfill_marks(db)
        self.projections = [kind(db) for kind in all_projections()]
        self._set_aside: dict[int, Derived] = {}  # by block

    def derived(self, block: int, mask: int | None, wanted: Iterable[type[Projection[Any]]] = ()) -> Derived | None:
        """What a stored block gives without the messages in `mask`. With no mask at all it is not indexed."""
        if mask is None:
            return None
        if not mask and block in self._set_aside:
            return self._set_aside[block]
        cwd, payload, agent = self._db.execute(
            "SELECT cwd, payload, agent FROM contents JOIN blocks ON blocks.id = block JOIN files ON files.id = file"
            " WHERE block = ?",
            (block,),
        ).fetchone()
        return derive(unpack(payload), mask, cwd, bool(agent), wanted)

    def to_remove(self, block: int, mask: int | None) -> Derived | None:
        """As much of what a stored block gives as it takes to remove it."""
        return self.derived(block, mask, [kind for kind in all_projections() if not kind.removes_by_block])

    def set_aside(self, block: int, whole: Derived) -> None:
        """Keep what a block that is not indexed gives, for the case that none of it turns out to be a copy."""
        self._set_aside[block] = whole

    def change(self, file: int, block: int, old: Derived | None, new: Derived | None, mask: int | None) -> None:
        """Replace what a block gave with what it gives now. A mask of 0 hides nothing; None is "not indexed"."""
        self._set_aside.pop(block, None)
        for projection in self.projections:
            if self._marks and self._awaits_backfill(projection, block):
                continue
            if old:
                projection.remove(block, old.rows.get(projection.name))
            if new:
                projection.add(block, new.rows[projection.name])
            if projection.is_full():
                projection.flush()
        before, after = old.summary if old else Summary(), new.summary if new else Summary()
        self._db.execute(
            "UPDATE blocks SET inherited_mask = ?, messages = ?, started = ?, ended = ?, only_consulted = ?"
            " WHERE id = ?",
            (mask, *after, block),
        )
        self._db.execute(
            "UPDATE files SET messages = messages + ? WHERE id = ?", (after.messages - before.messages, file)
        )

    def _awaits_backfill(self, projection: Projection[Any], block: int) -> bool:
        return projection.name in self._marks and block > self._marks[projection.name]

    def backfill(self) -> set[int]:
        """Give the next blocks to the projections that are being derived again. Returns those blocks' transcripts."""
        if not self._marks:
            return set()
        rows = self._db.execute(
            "SELECT id, file, inherited_mask FROM blocks WHERE id > ? ORDER BY id LIMIT ?",
            (min(self._marks.values()), _BACKFILLED_PER_BATCH),
        ).fetchall()
        for block, _, mask in rows:
            lacking = [projection for projection in self.projections if self._awaits_backfill(projection, block)]
            derived = self.derived(block, mask, [type(projection) for projection in lacking])
            for projection in lacking:
                if derived:
                    projection.add(block, derived.rows[projection.name])
                self._marks[projection.name] = block
        if len(rows) < _BACKFILLED_PER_BATCH:
            self._marks = {}
        versions.set_backfill_marks(self._db, self._marks)
        return {file for _, file, _ in rows}

    def retitle(self, session: int, title: str) -> None:
        for projection in self.projections:
            projection.retitle(session, title)

    def flush(self) -> None:
        for projection in self.projections:
            projection.flush()
