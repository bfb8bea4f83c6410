"""The homes that the index holds transcripts of, and how each came to be indexed."""

import json
import os
import sqlite3
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agent_history_core.index import meta
from agent_history_core.locations import Root

_KEY = "homes"  # in `meta`


class Origin(NamedTuple):
    """What was known of a home at the last sweep that had it among its roots. Earlier releases recorded none."""

    caller_paths: list[str]  # each default or variable that has led to it, with its links unresolved
    settings_paths: list[str]  # the same of `roots`
    settings_file: str
    index_path: str  # where the index itself lay
    identity: list[int]  # its device and inode


class Held(NamedTuple):
    """How much the index has read of a live transcript."""

    path: str
    revision: str
    modified: int
    cursor: bytes | None


def indexed_homes(db: sqlite3.Connection) -> set[Root]:
    rows = db.execute("SELECT DISTINCT source, home FROM files WHERE NOT archived")
    return {(source, os.fsdecode(home)) for source, home in rows}


def transcripts_of(db: sqlite3.Connection, root: Root) -> list[Held]:
    """The latest first."""
    rows = db.execute(
        "SELECT path, revision, modified, cursor FROM files LEFT JOIN checkpoints ON file = id"
        " WHERE source = ? AND home = ? AND NOT archived ORDER BY modified DESC",
        (root[0], os.fsencode(root[1])),
    )
    return [Held(os.fsdecode(path), *rest) for path, *rest in rows]


def is_indexed(db: sqlite3.Connection, path: str) -> bool:
    return db.execute("SELECT 1 FROM files WHERE path = ?", (os.fsencode(path),)).fetchone() is not None


def origins(db: sqlite3.Connection) -> dict[Root, Origin]:
    return {(source, home): Origin(*rest) for source, home, *rest in json.loads(meta.setting(db, _KEY, "[]"))}


def change_origins(db: sqlite3.Connection, old: Mapping[Root, Origin], new: Mapping[Root, Origin]) -> None:
    """Write only what differs, since another process may have recorded its own homes meanwhile."""
    found = {root: origin for root, origin in origins(db).items() if root in new or root not in old}
    found.update({root: origin for root, origin in new.items() if origin != old.get(root)})
    meta.set_setting(db, _KEY, json.dumps([(*root, *origin) for root, origin in found.items()]))


def same_place(path: str, home: str, other_home: str) -> str:
    """The path in another home that corresponds to one in this."""
    return other_home + path.removeprefix(home)


def relocate(db: sqlite3.Connection, path: str, home: str, new_home: str) -> bool:
    """Keep all that was read of a transcript, under its path in another home. False if that path is indexed already."""
    values = (same_place(path, home, new_home), new_home, path)
    update = "UPDATE OR IGNORE files SET path = ?, home = ? WHERE path = ?"
    return bool(db.execute(update, tuple(map(os.fsencode, values))).rowcount)


def clear_title_files(db: sqlite3.Connection, homes: Iterable[str]) -> None:
    """Those that still exist are applied again at the next sweep of their home."""
    prefixes = [os.fsencode(home + os.sep) for home in homes]
    db.executemany("DELETE FROM side_files WHERE substr(path, 1, ?) = ?", [(len(top), top) for top in prefixes])
