"""Keeping every projection equal to what the stored blocks give."""

import sqlite3
from collections.abc import Iterable
from typing import Any

from agent_history_core.index.blocks import unpack
from agent_history_core.index.projections import Derived, all_projections, derive
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.projections.content import Summary
from agent_history_core.index.store import backfill
from agent_history_core.system.deadline import Deadline


class Indexer:
    """Owns one transaction's projections, and passes each block's change on to them all."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._backfill = backfill.load(db)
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
        awaiting_backfill = self._backfill.projections if self._backfill.lacks(block) else ()
        for projection in self.projections:
            if projection.name in awaiting_backfill:
                continue
            if old:
                projection.remove(block, old.rows.get(projection.name))
            if new:
                projection.add(block, new.rows[projection.name])
        if any(projection.is_full() for projection in self.projections):
            self.flush()
        before, after = old.summary if old else Summary(), new.summary if new else Summary()
        self._db.execute(
            "UPDATE blocks SET inherited_mask = ?, messages = ?, started = ?, ended = ?, only_consulted = ?"
            " WHERE id = ?",
            (mask, *after, block),
        )
        self._db.execute(
            "UPDATE files SET messages = messages + ? WHERE id = ?", (after.messages - before.messages, file)
        )

    def backfill(self, deadline: Deadline) -> set[int]:
        """Give the latest blocks that they lack to the projections that are being derived again.

        Returns those blocks' transcripts.
        """
        lacking = [projection for projection in self.projections if projection.name in self._backfill.projections]
        files = set()
        while self._backfill.stretches:
            ids = self._backfill.take()
            query = "SELECT id, file, inherited_mask FROM blocks WHERE id >= ? AND id < ?"
            for block, file, mask in self._db.execute(query, (ids.start, ids.stop)).fetchall():
                files.add(file)
                if derived := self.derived(block, mask, [type(projection) for projection in lacking]):
                    for projection in lacking:
                        projection.add(block, derived.rows[projection.name])
            if deadline.has_passed():
                break
        self._backfill.save(self._db)
        return files

    def retitle(self, session: int, title: str) -> None:
        for projection in self.projections:
            projection.retitle(session, title)

    def flush(self) -> None:
        for projection in self.projections:
            projection.flush()
