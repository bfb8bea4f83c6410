"""Adding to the forgotten list what a forgotten session has written since, so that no fork brings it back."""

import os
import sqlite3
from typing import NamedTuple

import msgspec

from agent_history_core.index import meta
from agent_history_core.index.blocks import split_hashes
from agent_history_core.index.forgotten import Forgotten, load_forgotten, save_forgotten
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.store import Store
from agent_history_core.index.store.transcripts import decode_facts
from agent_history_core.sources.events import Facts


class BlockTrace(NamedTuple):
    """A block without its text."""

    turn_key: int
    time: int
    message_hashes: bytes


class Retraced(NamedTuple):
    """A forgotten session's transcript as it is now."""

    source: str
    facts: Facts
    blocks: list[BlockTrace]
    anchors: set[int]


def forgotten_transcripts(snapshot: Snapshot, sessions: frozenset[tuple[str, str]]) -> list[str]:
    """The paths of their own transcripts, which are all that a fork copies."""
    rows = snapshot.db.execute("SELECT path, source, facts FROM files WHERE omitted")
    named = [(os.fsdecode(path), source, decode_facts(facts)) for path, source, facts in rows]
    return [path for path, source, facts in named if (source, facts.session) in sessions and not facts.agent]


def extend(store: Store, transcripts: list[Retraced]) -> None:
    index = store.database.path
    with store.database.writing() as db:
        before = load_forgotten(index)
        entries = {(entry.source, entry.session_id): entry for entry in before}
        for transcript in transcripts:
            if (key := (transcript.source, transcript.facts.session)) in entries:
                entries[key] = _extended(db, entries[key], transcript)
        if tuple(entries.values()) != before:
            save_forgotten(index, entries.values())
        meta.set_setting(db, meta.FORGOTTEN_COPIED, 0)
    store.reload()


def _extended(db: sqlite3.Connection, entry: Forgotten, transcript: Retraced) -> Forgotten:
    """A fork's own messages follow those that it copied. So all is its own from the first that is known to be."""
    traces, is_own = dict(entry.traces), False
    for number, (turn_key, time, joined) in enumerate(transcript.blocks):
        known = split_hashes(traces.get(turn_key, b""))
        began_it = number == 0 and bool(known) and not transcript.facts.forked_from
        is_own = is_own or began_it or 0 < entry.time < time
        is_inherited = not known and _is_held_by_an_elder(db, turn_key, transcript.facts.born)
        for found in split_hashes(joined):
            is_own = is_own or found in known
            if is_own and not is_inherited and found not in known:
                known.append(found)
        if known:
            traces[turn_key] = b"".join(known)
    anchors = tuple(dict.fromkeys([*entry.anchors, *sorted(transcript.anchors)]))
    return msgspec.structs.replace(entry, traces=traces, anchors=anchors)


def _is_held_by_an_elder(db: sqlite3.Connection, turn_key: int, born: int) -> bool:
    """A compaction can put a copied turn after a fork's own."""
    query = "SELECT 1 FROM blocks JOIN files ON files.id = file WHERE turn_key = ? AND born < ?"
    return db.execute(query, (turn_key, born)).fetchone() is not None
