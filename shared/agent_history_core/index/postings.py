"""Keeping the derived tables equal to what the stored blocks give."""

import sqlite3
from collections import Counter

from agent_history_core.index.blocks import unpack
from agent_history_core.index.derive import Derived, derive, entity_id
from agent_history_core.index.store.database import set_setting, setting
from agent_history_core.index.store.schema import BLOCK_SHIFT, TEXT_TABLES, Field, field_of


class Postings:
    """Collects one transaction's changes. Counts and FTS rows are written together, by `flush`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._added: dict[int, str] = {}
        self._removed: dict[int, str] = {}
        self._words: Counter[str] = Counter()
        self._entities: Counter[int] = Counter()
        self._names: dict[int, str] = {}
        self._chars = 0

    def derived(self, block: int, skip: int | None) -> Derived:
        """What a stored block gives without the messages in the mask `skip`."""
        if skip is None:
            return Derived()
        cwd, payload, agent = self._db.execute(
            "SELECT cwd, payload, agent FROM contents JOIN blocks b ON b.id = block JOIN files f ON f.id = file"
            " WHERE block = ?",
            (block,),
        ).fetchone()
        return derive(unpack(payload), skip, cwd, bool(agent))

    def change(self, file: int, block: int, old: Derived, new: Derived, skip: int | None) -> None:
        """Replace what a block gave with what it gives now."""
        db, base = self._db, block << BLOCK_SHIFT
        before, after = set(old.passages), set(new.passages) if old.passages else new.passages
        for slot, terms in before.difference(after):
            if self._added.pop(base | slot, None) is None:
                self._removed[base | slot] = terms
            self._chars += len(terms)
        for slot, terms in after:
            if not before or (slot, terms) not in before:
                self._added[base | slot] = terms
                self._chars += len(terms)
        self._words.update(new.words.split())
        self._words.subtract(old.words.split())
        if old.messages or old.lookups:
            self._entities.subtract(
                row[0] for row in db.execute("SELECT entity FROM mentions WHERE block = ?", (block,))
            )
            for table in ("mentions", "edits", "steps", "lookups"):
                db.execute(f"DELETE FROM {table} WHERE block = ?", (block,))
        self._link(block, new)
        db.execute(
            "UPDATE blocks SET skip = ?, messages = ?, started = ?, ended = ?, echo = ? WHERE id = ?",
            (skip, new.messages, new.started, new.ended, new.echo, block),
        )
        db.execute("UPDATE files SET messages = messages + ? WHERE id = ?", (new.messages - old.messages, file))
        if self._chars > 8 << 20:
            self.flush()

    def _link(self, block: int, new: Derived) -> None:
        db = self._db
        mentions = {}
        for name, messages in new.mentions.items():
            entity = entity_id(name)
            self._names[entity], mentions[entity] = name, (block, entity, messages)
        self._entities.update(mentions.keys())
        db.executemany("INSERT INTO mentions VALUES (?, ?, ?)", mentions.values())
        db.executemany("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?)", [(block, *edit) for edit in new.edits])
        db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?)", [(block, *step) for step in new.steps])
        db.executemany("INSERT INTO lookups VALUES (?, ?, ?)", [(block, *lookup) for lookup in new.lookups.items()])

    def flush(self) -> None:
        db = self._db
        for table, is_reading in zip(TEXT_TABLES, (False, True), strict=True):
            # FTS5 writes a new segment whenever rowids stop rising, hence the sorting.
            removed, added = (
                sorted(row for row in rows.items() if (field_of(row[0]) == Field.READING) == is_reading)
                for rows in (self._removed, self._added)
            )
            db.executemany(f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)", removed)
            db.executemany(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", added)
        if grown := len(self._added) - len(self._removed):
            set_setting(db, "passages", setting(db, "passages") + grown)
        words = [(len(word), word, uses) for word, uses in self._words.items() if uses]
        db.executemany(
            "INSERT INTO words VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses", words
        )
        db.executemany(
            "DELETE FROM words WHERE length = ? AND word = ? AND uses <= 0", [w[:2] for w in words if w[2] < 0]
        )
        entities = [(entity, self._names.get(entity, ""), n) for entity, n in sorted(self._entities.items()) if n]
        db.executemany(
            "INSERT INTO entities VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET blocks = blocks + excluded.blocks",
            entities,
        )
        db.executemany("DELETE FROM entities WHERE id = ? AND blocks <= 0", [e[:1] for e in entities if e[2] < 0])
        for pending in (self._added, self._removed, self._words, self._entities, self._names):
            pending.clear()
        self._chars = 0
