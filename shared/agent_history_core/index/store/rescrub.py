"""Redacting again what an earlier release stored, for the history whose transcripts cannot be read again."""

import sqlite3
from contextlib import suppress

import msgspec

from agent_history_core.extract.redact import redact_nameless
from agent_history_core.extract.text import scrub
from agent_history_core.index.blocks import StoredBlock, message_hash, pack, split_hashes
from agent_history_core.index.store.transcripts import decode_facts, scrubbed_facts, stored_blocks
from agent_history_core.sources.events import Kind, Message

_REDACTS_BY_NAME = 3  # the first derivation that saw the names of a tool's arguments


def rescrubbed(stored: StoredBlock, derivation: int) -> StoredBlock:
    """A message that changes gets a new hash: the one that reading its transcript would give, where that can be."""
    block, hashes = stored.opened(), split_hashes(stored.message_hashes)
    messages = [_message(message, derivation) for message in block.messages]
    again = msgspec.structs.replace(stored, branch=scrub(stored.branch), cwd=scrub(stored.cwd))
    if messages != block.messages:
        for position, (old, new) in enumerate(zip(block.messages, messages, strict=True)):
            if (old.text, old.path) != (new.text, new.path):
                hashes[position] = message_hash(new)
        again.payload, again.message_hashes = pack(messages), b"".join(hashes)
    return again


def _message(message: Message, derivation: int) -> Message:
    text = scrub(message.text)
    if derivation < _REDACTS_BY_NAME and message.call and message.kind in (Kind.TOOL, Kind.NOTE):
        text = redact_nameless(text)
    plan = message.plan and msgspec.structs.replace(
        message.plan,
        steps=[msgspec.structs.replace(step, text=scrub(step.text)) for step in message.plan.steps],
        proposal=scrub(message.plan.proposal),
    )
    others = {name: scrub(value) for name in ("output", "path", "name", "folder") if (value := getattr(message, name))}
    return msgspec.structs.replace(
        message, text=text, plan=plan, switches=tuple(map(scrub, message.switches)), **others
    )


def rescrubbed_facts(stored: bytes) -> bytes:
    return msgspec.msgpack.encode(scrubbed_facts(decode_facts(stored)))


def _without_parser(cursor: bytes) -> bytes:
    """A parser's state can hold queued prompts. The rest of a cursor only says how far the reading came."""
    with suppress(msgspec.DecodeError):
        fields = msgspec.msgpack.decode(cursor, type=dict[str, msgspec.Raw])
        return msgspec.msgpack.encode({name: value for name, value in fields.items() if name != "parser"})
    return cursor


def rescrub_index(db: sqlite3.Connection, derivation: int) -> None:
    """All text in the stored tables. The projections must be emptied with it."""
    db.create_function("scrub", 1, scrub)
    db.create_function("scrub_facts", 1, rescrubbed_facts)
    db.execute("UPDATE sessions SET title = scrub(title), project = scrub(project), branch = scrub(branch)")
    db.execute("UPDATE files SET side_title = scrub(side_title), facts = scrub_facts(facts)")
    db.execute("UPDATE captions SET title = scrub(title)")
    db.create_function("without_parser", 1, _without_parser)
    db.execute("UPDATE checkpoints SET cursor = without_parser(cursor), position = x'90'")
    for file, seq, key in db.execute("SELECT file, seq, id FROM blocks").fetchall():
        [old] = stored_blocks(db, file, seq, seq + 1)
        if (new := rescrubbed(old, derivation)) != old:
            db.execute("UPDATE blocks SET branch = ?, digest = ? WHERE id = ?", (new.branch, new.digest(), key))
            db.execute("REPLACE INTO contents VALUES (?, ?, ?, ?)", (key, new.message_hashes, new.cwd, new.payload))
