"""Redacting again what an earlier release stored, for the history whose transcripts cannot be read again.

Machine text that it took for a prompt becomes a notice, and keeps its turn.
"""

import msgspec

from agent_history_core.extract.redact import redact_nameless
from agent_history_core.extract.text import scrub
from agent_history_core.index.blocks import StoredBlock, message_hash, pack, split_hashes
from agent_history_core.sources import wrappers
from agent_history_core.sources.events import NOTICE, Kind, Message

_REDACTS_BY_NAME = 3  # the first derivation that saw the names of a tool's arguments
_KNOWS_MACHINE_TEXT = 3  # the first in which a program's text was told from a prompt by its form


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
    if derivation < _KNOWS_MACHINE_TEXT and message.kind is Kind.PROMPT and _is_machine_text(text):
        message = msgspec.structs.replace(message, kind=Kind.NOTE, name=NOTICE)
    plan = message.plan and msgspec.structs.replace(
        message.plan,
        steps=[msgspec.structs.replace(step, text=scrub(step.text)) for step in message.plan.steps],
        proposal=scrub(message.plan.proposal),
    )
    others = {name: scrub(value) for name in ("output", "path", "name", "folder") if (value := getattr(message, name))}
    return msgspec.structs.replace(
        message, text=text, plan=plan, switches=tuple(map(scrub, message.switches)), **others
    )


def _is_machine_text(text: str) -> bool:
    return wrappers.is_envelope(text) or not wrappers.split(text).words
