"""The index's text from an earlier derivation. Redacting all of it at once would keep every reader waiting.

So only titles and facts are redacted at once. A block is in no answer until it is indexed, and before that it is either
replaced from its transcript or redacted here. `stored_blocks` redacts one that is read meanwhile.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

import msgspec

from agent_history_core.extract.text import scrub
from agent_history_core.index import meta
from agent_history_core.index.store.transcripts import decode_facts, scrubbed_facts, stored_blocks


def begin(db: sqlite3.Connection, derivation: int) -> None:
    """The projections must be emptied with this."""
    db.create_function("scrub", 1, cache(scrub))
    db.create_function("scrub_facts", 1, _rescrubbed_facts)
    db.create_function("without_parser", 1, _without_parser)
    db.execute("UPDATE sessions SET title = scrub(title), project = scrub(project), branch = scrub(branch)")
    db.execute("UPDATE files SET side_title = scrub(side_title), facts = scrub_facts(facts)")
    db.execute("UPDATE captions SET title = scrub(title)")
    db.execute("UPDATE checkpoints SET cursor = without_parser(cursor), position = x'90'")
    db.execute("UPDATE blocks SET digest = NULL")
    meta.set_setting(db, meta.UNSCRUBBED, meta.setting(db, meta.UNSCRUBBED) or derivation)


def _rescrubbed_facts(stored: bytes) -> bytes:
    return msgspec.msgpack.encode(scrubbed_facts(decode_facts(stored)))


def _without_parser(cursor: bytes) -> bytes:
    """A parser's state can hold queued prompts. The rest of a cursor only says how far the reading came."""
    with suppress(msgspec.DecodeError):
        fields = msgspec.msgpack.decode(cursor, type=dict[str, msgspec.Raw])
        return msgspec.msgpack.encode({name: value for name, value in fields.items() if name != "parser"})
    return cursor


def rescrub_transcript(db: sqlite3.Connection, file: int) -> None:
    _rescrub(db, "file", [file])


def rescrub_turns(db: sqlite3.Connection, turn_keys: Iterable[int]) -> None:
    """In every transcript that holds them."""
    _rescrub(db, "turn_key", turn_keys)


def _rescrub(db: sqlite3.Connection, column: str, values: Iterable[int]) -> None:
    if not meta.setting(db, meta.UNSCRUBBED):
        return
    query = f"SELECT file, seq, id FROM blocks WHERE {column} = ? AND digest IS NULL"
    for file, seq, key in [row for value in values for row in db.execute(query, (value,))]:
        [new] = stored_blocks(db, file, seq, seq + 1)
        db.execute("UPDATE blocks SET branch = ?, digest = ? WHERE id = ?", (new.branch, new.digest(), key))
        db.execute("REPLACE INTO contents VALUES (?, ?, ?, ?)", (key, new.message_hashes, new.cwd, new.payload))
