"""Taking out of the archive what must not be in it: omitted sessions, and secrets that an earlier release missed."""

import msgspec

from agent_history_core.extract.text import scrub
from agent_history_core.index.policy import Policy
from agent_history_core.index.store import schema
from agent_history_core.index.store.archive_file import ArchiveFile, Copy
from agent_history_core.index.store.folders import Exclusions
from agent_history_core.index.store.rescrub import rescrubbed
from agent_history_core.index.store.transcripts import scrubbed_facts, untitled
from agent_history_core.system.deadline import Deadline


def purge(archive: ArchiveFile, policy: Policy, exclusions: Exclusions, rescrub: bool) -> bool:
    """True if that changed anything."""
    copies = archive.copies()
    for copy in copies:  # each may exclude the others of its session
        exclusions.keeps_out(copy.source, copy.opened_facts())
    changed = False
    for copy in copies:
        if exclusions.keeps_out(copy.source, copy.opened_facts()):
            archive.delete(copy.id)
            changed = True
            continue
        changed |= _blank_forgotten(archive, copy, policy)  # first, since redaction changes the hashes
        if rescrub and copy.derivation < schema.DERIVATION:
            _rescrub(archive, copy.generation, policy)
            changed = True
    return changed


def rescrub_some(archive: ArchiveFile, policy: Policy, deadline: Deadline) -> bool:
    """True if there may be more."""
    for copy in archive.copies():
        if copy.derivation < schema.DERIVATION:
            _blank_forgotten(archive, copy, policy)
            _rescrub(archive, copy.generation, policy)
            if deadline.has_passed():
                return True
    return False


def _blank_forgotten(archive: ArchiveFile, copy: Copy, policy: Policy) -> bool:
    in_a_copy, changed = policy.is_fork_of_forgotten(copy.source, copy.opened_facts()), False
    for keys in archive.block_keys(copy) if policy.forgotten else ():
        if keys.turn_key not in policy.traces:
            continue
        block = archive.block(copy.id, keys.seq)
        if block is None:
            archive.wipe_block(copy.id, keys.seq)
            changed = True
        elif policy.blank(block, in_a_copy):
            archive.put_block(copy.id, block)
            changed = True
    if changed:
        archive.put_copy(copy._replace(title="", facts=untitled(msgspec.msgpack.encode(copy.opened_facts()))))
    return changed


def _rescrub(archive: ArchiveFile, generation: str, policy: Policy) -> None:
    """A damaged block cannot be redacted. Its text goes, and its row stays to be reported or mended."""
    copy = archive.copy_of(generation)
    assert copy
    for keys in archive.block_keys(copy):
        if block := archive.block(copy.id, keys.seq):
            archive.put_block(copy.id, rescrubbed(block, copy.derivation))
        else:
            archive.wipe_block(copy.id, keys.seq)
    facts = msgspec.msgpack.encode(scrubbed_facts(copy.opened_facts()))
    copy = copy._replace(title=scrub(copy.title), facts=facts, derivation=schema.DERIVATION, source_version=0)
    archive.put_copy(copy)
    _blank_forgotten(archive, copy, policy)  # what was forgotten since the upgrade is known by its new hashes
