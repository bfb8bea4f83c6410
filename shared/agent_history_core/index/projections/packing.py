"""Packed copies of the text index's longest posting lists, which are read ten times as fast as FTS5's own.

A copy is never updated. From the moment that packing begins, each passage that comes or goes is noted instead, so a
term's passages are its copy, less those that went, and with those that came. That holds for a copy from any later
moment, so packing can go in short steps. When too much has changed, all is discarded and packed anew.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import closing

from agent_history_core.index.meta import set_setting, setting
from agent_history_core.system.deadline import Deadline

LONG_LIST = 1000  # postings
LARGE_INDEX = 100_000  # passages. In a smaller one, packing would save a search next to nothing
_STALE_SHARE = 16  # the copies are discarded once one passage in so many has come
_COST_OF_A_REMOVAL = 8  # to a search, beside that of an addition

# In the table of single values
_LAST_TERM = "packed up to"  # absent until packing begins
_FINISHED = "packed"
_CHANGES = "changes since packing"
_CLEAR_PROGRESS = f"DELETE FROM meta WHERE key IN ('{_LAST_TERM}', '{_FINISHED}', '{_CHANGES}')"

TABLES = ("passage_terms", "packed_lists", "added_passages", "changed_passages")
SCHEMA = f"""
CREATE VIRTUAL TABLE passage_terms USING fts5vocab (passages, row);
CREATE TABLE packed_lists (term TEXT PRIMARY KEY, postings BLOB NOT NULL);
CREATE VIRTUAL TABLE added_passages USING fts5 (
    terms, content='', columnsize=0, detail=none, tokenize="ascii tokenchars '_'"
);
-- Of the passages that now exist, `added_passages` has just these.
CREATE TABLE changed_passages (id INTEGER PRIMARY KEY, was_removed INT NOT NULL);
CREATE INDEX removed_passages ON changed_passages (id) WHERE was_removed;
{_CLEAR_PROGRESS};
"""
Passages = list[tuple[int, str]]  # each one's rowid and terms, in rising order


def has_begun(db: sqlite3.Connection) -> bool:
    return setting(db, _LAST_TERM, None) is not None


def is_owed(db: sqlite3.Connection, passages: int) -> bool:
    return passages >= LARGE_INDEX and not setting(db, _FINISHED)


def pack_some(db: sqlite3.Connection, deadline: Deadline) -> None:
    """Go on through the terms in their order, by at least one."""
    from agent_history_core.index import packed_lists, posting_lists  # a process that only parses needs no NumPy

    query = "SELECT term, doc FROM passage_terms WHERE term >= ?1 AND term != ?1"
    term = setting(db, _LAST_TERM, "")
    with closing(db.execute(query, (term,))) as terms:
        for term, uses in terms:
            if uses >= LONG_LIST:
                packed = posting_lists.pack(packed_lists.matching(db, "passages", f'"{term}"'))
                db.execute("INSERT INTO packed_lists VALUES (?, ?)", (term, packed))
            if deadline.has_passed():
                break
        else:
            set_setting(db, _FINISHED, 1)
    set_setting(db, _LAST_TERM, term)


def note_changes(db: sqlite3.Connection, removed: Passages, added: Passages, passages: int) -> None:
    """`passages` is the size of the whole index."""
    if not (removed or added) or not has_begun(db):
        return
    changes = setting(db, _CHANGES) + len(added) + _COST_OF_A_REMOVAL * len(removed)
    if changes * _STALE_SHARE > passages:
        discard(db)
        return
    deletion = "INSERT INTO added_passages (added_passages, rowid, terms) VALUES ('delete', ?, ?)"
    db.executemany(deletion, list(_added_since(db, removed)))
    db.executemany("INSERT INTO added_passages (rowid, terms) VALUES (?, ?)", added)
    db.executemany("INSERT OR REPLACE INTO changed_passages VALUES (?, 1)", [(row,) for row, _ in removed])
    db.executemany("INSERT OR IGNORE INTO changed_passages VALUES (?, 0)", [(row,) for row, _ in added])
    set_setting(db, _CHANGES, changes)


def _added_since(db: sqlite3.Connection, passages: Passages) -> Iterable[tuple[int, str]]:
    query = "SELECT 1 FROM changed_passages WHERE id = ?"
    return (passage for passage in passages if db.execute(query, passage[:1]).fetchone())


def discard(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM packed_lists")
    db.execute("INSERT INTO added_passages (added_passages) VALUES ('delete-all')")
    db.execute("DELETE FROM changed_passages")
    db.execute(_CLEAR_PROGRESS)


def faults(db: sqlite3.Connection) -> list[str]:
    if not has_begun(db):
        return []
    from agent_history_core.index.packed_lists import PackedLists

    return PackedLists(db).faults()
