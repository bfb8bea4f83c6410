"""`derive`, `Postings` and `schema.DERIVED` as 0.1.0 had them, when one struct held the rows of every derived table."""

import sqlite3

from msgspec import Struct

from agent_history_core.index import projections
from agent_history_core.index.projections.content import Summary
from agent_history_core.index.store.indexer import Indexer
from agent_history_core.sources.events import Message

DERIVED = "".join(kind.schema for kind in projections.all_projections())
TEXT_TABLES = ("passages", "readings")
DERIVED_TABLES = tuple(table for kind in projections.all_projections() for table in kind.tables)


class Derived(Struct, array_like=True):
    """What a block gives to the tables that 0.1.0 had."""

    passages: list[tuple[int, str]] = []
    words: str = ""
    mentions: dict[str, int] = {}
    edits: list[tuple[int, str, str, str, int]] = []
    steps: list[tuple[int, str, str, str]] = []
    lookups: dict[str, str] = {}
    messages: int = 0
    started: int = 0
    ended: int = 0
    echo: bool = False


def _flat(derived: projections.Derived) -> Derived:
    rows = derived.rows
    tables = (rows["text"], rows["vocabulary"], rows["entities"], rows["edits"], rows["commands"])
    return Derived(*tables, dict(rows["open_calls"]), *derived.summary)


def _by_projection(flat: Derived) -> projections.Derived:
    rows = projections.derive([], 0, "", False).rows | {
        "text": flat.passages,
        "vocabulary": flat.words,
        "entities": flat.mentions,
        "edits": flat.edits,
        "commands": flat.steps,
        "open_calls": list(flat.lookups.items()),
    }
    return projections.Derived(Summary(flat.messages, flat.started, flat.ended, flat.echo), rows)


def derive(messages: list[Message], skip: int, cwd: str, in_subagent: bool) -> Derived:
    return _flat(projections.derive(messages, skip, cwd, in_subagent))


class Postings:
    """One transaction's changes to the derived tables."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._indexer = Indexer(db)

    def derived(self, block: int, skip: int | None) -> Derived:
        derived = self._indexer.derived(block, skip)
        return _flat(derived) if derived else Derived()

    def change(self, file: int, block: int, old: Derived, new: Derived, skip: int | None) -> None:
        self._indexer.change(file, block, None if old == Derived() else _by_projection(old), _by_projection(new), skip)

    def flush(self) -> None:
        self._indexer.flush()
