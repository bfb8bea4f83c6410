"""The archive's part in the index's transactions. A fault in the archive is noted, and holds up nothing else."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agent_history_core.errors import ArchiveError
from agent_history_core.index import meta
from agent_history_core.index.meta import set_setting, setting
from agent_history_core.index.store.archive import Archive, Damage, keep_in_index
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.writer import Writer
from agent_history_core.system.stamps import stamp_of

_SAVED_PER_BATCH = 200


class Standing(NamedTuple):
    """How the archive stands with one snapshot of the index."""

    is_being_restored: bool  # it may hold sessions that the snapshot lacks
    fault: str
    lost_blocks: int


def standing(archive: Archive, snapshot: Snapshot) -> Standing:
    db = snapshot.db
    if not archive.state():
        return Standing(False, "", 0)
    fault = setting(db, meta.ARCHIVE_FAULT, "")
    is_being_restored = not fault and archive.exists() and not is_reconciled(archive, db)
    return Standing(is_being_restored, fault, setting(db, meta.ARCHIVE_LOSSES))


def _attempt(archive: Archive) -> str:
    return f"{stamp_of(archive.path)} {time.time() // 60}"


@contextmanager
def _noting_faults(archive: Archive, db: sqlite3.Connection) -> Iterator[None]:
    try:
        yield
    except ArchiveError as error:
        set_setting(db, meta.ARCHIVE_FAULT, str(error))
        set_setting(db, meta.ARCHIVE_TRIED, _attempt(archive))
        set_setting(db, meta.RECONCILED, meta.OWED)


def has_just_failed(archive: Archive, db: sqlite3.Connection) -> bool:
    """Within this minute, and with its file as it is now."""
    tried = setting(db, meta.ARCHIVE_TRIED)
    return bool(tried) and tried == _attempt(archive)


def is_reconciled(archive: Archive, db: sqlite3.Connection) -> bool:
    return bool(setting(db, meta.RECONCILED, "") == archive.state())


def is_purged(archive: Archive, db: sqlite3.Connection) -> bool:
    return not archive.exists() or setting(db, meta.ARCHIVE_PURGED) == archive.identity()


def save_written(archive: Archive, writer: Writer) -> None:
    with _noting_faults(archive, writer.db):
        archive.save(writer.db, writer.written)


def before_loss(archive: Archive, writer: Writer, file: int) -> None:
    if archive.state():
        set_setting(writer.db, meta.RECONCILED, meta.OWED)
    with _noting_faults(archive, writer.db):
        archive.save_for_good(writer.db, file, writer.written.get(file))
        return
    keep_in_index(writer, file)


def purge(archive: Archive, writer: Writer) -> None:
    with _noting_faults(archive, writer.db):
        archive.purge(writer, vacuum=setting(writer.db, meta.ARCHIVE_PURGED) == meta.OWED)
        set_setting(writer.db, meta.ARCHIVE_PURGED, archive.identity())


def reconcile(archive: Archive, writer: Writer) -> bool:
    """One transaction's share of saving and restoring. True if there is more to do."""
    db = writer.db
    with _noting_faults(archive, db):
        unsaved = archive.unsaved(db)
        archive.save(db, dict.fromkeys(unsaved[:_SAVED_PER_BATCH]))
        if len(unsaved) > _SAVED_PER_BATCH or archive.restore(writer):
            return True
        if setting(db, meta.RECONCILED) != meta.OWED or setting(db, meta.ARCHIVE_LOSSES):  # it, or the index, is new
            archive.mend(db)
        set_setting(db, meta.RECONCILED, archive.state())
        set_setting(db, meta.ARCHIVE_FAULT, "")
    return False


def check(archive: Archive, db: sqlite3.Connection) -> Damage:
    """For `status --verify`. What can be mended is."""
    if not archive.exists():
        return Damage()
    try:
        structure = tuple(archive.problems())
        return archive.mend(db)._replace(structure=structure)
    except ArchiveError as error:
        return Damage(structure=(str(error),))
