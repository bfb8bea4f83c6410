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
from agent_history_core.index.store.archive_overlap import has_stand_in
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.writer import Writer
from agent_history_core.system.deadline import Deadline

_SAVED_PER_BATCH = 200
_DONE, _UNKNOWN = "done", "unknown"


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
    return f"{archive.revision()} {time.time() // 60}"


@contextmanager
def _noting_faults(archive: Archive, db: sqlite3.Connection) -> Iterator[None]:
    try:
        yield
    except ArchiveError as error:
        set_setting(db, meta.ARCHIVE_FAULT, str(error))
        set_setting(db, meta.ARCHIVE_TRIED, _attempt(archive))
        meta.owe_reconciling(db)


def has_just_failed(archive: Archive, db: sqlite3.Connection) -> bool:
    """Within this minute, and with its file as it is now."""
    tried = setting(db, meta.ARCHIVE_TRIED)
    return bool(tried) and tried == _attempt(archive)


def is_reconciled(archive: Archive, db: sqlite3.Connection) -> bool:
    return bool(setting(db, meta.RECONCILED, "") == archive.state())


def is_purged(archive: Archive, db: sqlite3.Connection) -> bool:
    return not archive.exists() or (setting(db, meta.ARCHIVE_PURGED) == _DONE and _is_as_left(archive, db))


def _is_as_left(archive: Archive, db: sqlite3.Connection) -> bool:
    return bool(setting(db, meta.ARCHIVE_REVISION, "") == archive.revision())


def begin(archive: Archive, db: sqlite3.Connection) -> None:
    """Other hands may have emptied the file, damaged it, or copied a backup over it."""
    if not _is_as_left(archive, db):
        meta.owe_reconciling(db)
        set_setting(db, meta.ARCHIVE_UNCHECKED, 1)
        if setting(db, meta.ARCHIVE_PURGED) == _DONE:
            set_setting(db, meta.ARCHIVE_PURGED, _UNKNOWN)


def finish(archive: Archive, writer: Writer) -> None:
    with _noting_faults(archive, writer.db):
        archive.save(writer.db, writer.written)
    if archive.enabled and any(has_stand_in(writer.db, file) for file in writer.written):
        meta.owe_reconciling(writer.db)  # the fuller record may have caught up
    if not _is_as_left(archive, writer.db):
        set_setting(writer.db, meta.ARCHIVE_REVISION, archive.revision())


def before_loss(archive: Archive, writer: Writer, file: int) -> None:
    meta.owe_reconciling(writer.db)
    with _noting_faults(archive, writer.db):
        archive.save_for_good(writer.db, file, writer.written.get(file))
        return
    keep_in_index(writer, file)


def purge(archive: Archive, writer: Writer) -> None:
    with _noting_faults(archive, writer.db):
        archive.purge(writer, vacuum=setting(writer.db, meta.ARCHIVE_PURGED) == meta.OWED)
        set_setting(writer.db, meta.ARCHIVE_PURGED, _DONE)


def rescrub_some(archive: Archive, writer: Writer, deadline: Deadline) -> bool:
    """True if there is more to do."""
    with _noting_faults(archive, writer.db):
        return archive.rescrub_some(writer, deadline)
    return False


def reconcile(archive: Archive, writer: Writer) -> bool:
    """One transaction's share of saving and restoring. True if there is more to do."""
    db = writer.db
    with _noting_faults(archive, db):
        unsaved = archive.unsaved(db)
        archive.save(db, dict.fromkeys(unsaved[:_SAVED_PER_BATCH]))
        if len(unsaved) > _SAVED_PER_BATCH or archive.restore(writer):
            return True
        index_is_new = not setting(db, meta.RECONCILED)
        if index_is_new or setting(db, meta.ARCHIVE_LOSSES):
            archive.mend(db)
        set_setting(db, meta.RECONCILED, archive.state())
        set_setting(db, meta.ARCHIVE_FAULT, "")
    return False


def is_unchecked(snapshot: Snapshot) -> bool:
    """Whether other hands have changed the file since its blocks were last checked."""
    return bool(setting(snapshot.db, meta.ARCHIVE_UNCHECKED))


def mend(archive: Archive, writer: Writer) -> None:
    with _noting_faults(archive, writer.db):
        archive.mend(writer.db)


def check(archive: Archive, db: sqlite3.Connection) -> Damage:
    """For `status --verify`. What can be mended is."""
    if not archive.exists():
        return Damage()
    try:
        structure = tuple(archive.problems())
        return archive.mend(db)._replace(structure=structure)
    except ArchiveError as error:
        return Damage(structure=(str(error),))
