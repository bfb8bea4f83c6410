"""What is left of deriving some projections again from the stored blocks."""

import sqlite3

import msgspec

from agent_history_core.index import meta

_STRETCH = 16  # block ids. An unfinished backfill is stored in these units


class Backfill(msgspec.Struct):
    """These projections lack just the blocks of these stretches. Ids do not follow time, so no single mark would do."""

    projections: list[str] = []
    stretches: list[int] = []  # the one with the latest block comes last, and is taken first

    def take(self) -> range:
        """The ids of the next blocks."""
        first = self.stretches.pop() * _STRETCH
        return range(first, first + _STRETCH)

    def lacks(self, block: int) -> bool:
        return block // _STRETCH in self.stretches

    def save(self, db: sqlite3.Connection) -> None:
        is_owed = self.projections and self.stretches
        meta.set_setting(db, meta.BACKFILL, msgspec.json.encode(self).decode() if is_owed else "{}")


def begin(db: sqlite3.Connection, projections: list[str]) -> None:
    """They must be empty."""
    rows = db.execute("SELECT id / ? AS stretch FROM blocks GROUP BY stretch ORDER BY max(time), stretch", (_STRETCH,))
    Backfill(projections, [stretch for (stretch,) in rows]).save(db)


def load(db: sqlite3.Connection) -> Backfill:
    return msgspec.json.decode(meta.setting(db, meta.BACKFILL, "{}"), type=Backfill)


def is_owed(db: sqlite3.Connection) -> bool:
    return bool(meta.setting(db, meta.BACKFILL, "{}") != "{}")
