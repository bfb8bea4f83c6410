"""Making the index obey the policy, in two steps, so that trouble with the second never holds up the first.

`remove_omitted` takes the rows out, after which no answer shows them. `erase` then takes their bytes out of the file.
"""

import os
import sqlite3
from contextlib import suppress

from agent_history_core.index import checkouts, meta
from agent_history_core.index.meta import set_setting, setting
from agent_history_core.index.projections import all_projections
from agent_history_core.index.store import omitting
from agent_history_core.index.store.database import Database, checkpoint
from agent_history_core.index.store.transcripts import decode_facts, stored_blocks
from agent_history_core.index.store.writer import Writer


def apply_policy(writer: Writer) -> None:
    """Unless the index obeys the writer's policy already."""
    db, policy = writer.db, writer.policy
    if setting(db, meta.POLICY) == policy.key:
        return
    if setting(db, meta.OMISSIONS) != policy.omissions_key:
        checkouts.look_at_the_disk_again()
        writer.exclusions.lift_outdated()
        # What an earlier policy kept out is read again, and kept out again if this one says so.
        db.execute("UPDATE files SET stale = 1, revision = '' WHERE (omitted OR blanked OR withheld) AND NOT archived")
        set_setting(db, meta.OMISSIONS, policy.omissions_key)
    _remove_unread(writer)
    remove_omitted(writer)
    for anchor in policy.anchors:
        omitting.withhold_captions(writer, anchor)
    for turn_key in policy.traces.turn_keys:
        for file, seq in db.execute("SELECT file, seq FROM blocks WHERE turn_key = ?", (turn_key,)).fetchall():
            for block in list(stored_blocks(db, file, seq, seq + 1)):
                writer.put(file, block, None)  # which blanks the forgotten messages in it
    if setting(db, meta.POLICY) != meta.OWED:  # an upgrade erases once, at its end
        meta.owe_erasure(db)
    set_setting(db, meta.POLICY, policy.key)


def _remove_unread(writer: Writer) -> None:
    """An archived transcript waits if the archive is at fault, since the index may then have its only copy."""
    db = writer.db
    with_archived = not setting(db, meta.ARCHIVE_FAULT, "")
    for source in writer.policy.unread:
        rows = db.execute("SELECT id FROM files WHERE source = ? AND (? OR NOT archived)", (source, with_archived))
        for (file,) in rows.fetchall():
            writer.drop(file)
    meta.owe_reconciling(db)  # which brings back what the archive has of an agent that is read again


def remove_omitted(writer: Writer) -> None:
    """Each transcript that is found to be excluded may take others of its session with it, so this goes round again."""
    additions = -1
    while additions != writer.exclusions.additions:
        additions = writer.exclusions.additions
        for file, source, stored in writer.db.execute("SELECT id, source, facts FROM files WHERE session").fetchall():
            if writer.exclusions.keeps_out(source, facts := decode_facts(stored)):
                omitting.expel(writer, file, facts)


def erase(database: Database, db: sqlite3.Connection, patience: float) -> None:
    """Leave no byte of removed text. It commits as it goes, and goes on where it was cut short."""
    if setting(db, meta.UNERASED) == meta.IN_PAGES:
        with suppress(FileNotFoundError):
            os.remove(database.damaged_path)
        database.require_room_for_a_copy()
        for kind in all_projections():
            kind(db).purge()
        db.commit()
        db.execute("VACUUM")
        set_setting(db, meta.UNERASED, meta.IN_LOG)
    db.commit()
    if setting(db, meta.UNERASED) == meta.IN_LOG and checkpoint(db, patience):
        set_setting(db, meta.UNERASED, 0)
