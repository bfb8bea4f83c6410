"""The opt-in archive: redacted copies of transcripts, in a file that no rebuild touches.

A transcript has one *copy*, which follows it until it loses a message. Then that copy stays as it is, and a new one
begins. A copy that no live transcript has is served as an archived transcript, and the rule for forks hides whatever
a live one holds too.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

from agent_history_core.extract.text import scrub
from agent_history_core.index import meta
from agent_history_core.index.blocks import StoredBlock
from agent_history_core.index.store import schema
from agent_history_core.index.store.archive_file import ArchiveFile, Copy
from agent_history_core.index.store.archive_overlap import is_live, is_superseded
from agent_history_core.index.store.archive_purge import purge, rescrub_some
from agent_history_core.index.store.rescrub import rescrubbed
from agent_history_core.index.store.transcripts import scrubbed_facts, stored_blocks
from agent_history_core.index.store.writer import Writer, Written
from agent_history_core.locations import archive_path
from agent_history_core.system.deadline import Deadline
from agent_history_core.system.stamps import signature, stamp_of

PATH_PREFIX = "archive:"  # of an archived transcript's path in the index
_RESTORED_BYTES_PER_BATCH = 2 << 20


class Damage(NamedTuple):
    """What a check of the archive found."""

    mended: int = 0  # blocks that the index had whole
    lost: int = 0
    structure: tuple[str, ...] = ()  # SQLite's own findings, or why the file cannot be used


class Archive:
    """Keeps the archive and the index in step. Used only under the index's write lock. It raises `ArchiveError`."""

    def __init__(self, index: str, enabled: bool) -> None:
        self.path, self.enabled = archive_path(index), enabled

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def revision(self) -> str:
        return signature(stamp_of(self.path))

    def state(self) -> str:
        """Changes when it is turned on or off, and when its file comes or goes."""
        if self.exists():
            return "on" if self.enabled else "off"
        return "wanted" if self.enabled else ""

    @contextmanager
    def _open(self) -> Iterator[ArchiveFile]:
        with closing(ArchiveFile(self.path)) as archive:
            archive.begin()
            yield archive
            archive.commit()

    def save(self, index: sqlite3.Connection, files: Mapping[int, Written | None]) -> None:
        """Bring the copies of these transcripts up to date, given what this transaction changed in each."""
        if self.enabled and files:
            with self._open() as archive:
                for file, written in files.items():
                    _save(archive, index, file, written)

    def save_for_good(self, index: sqlite3.Connection, file: int, written: Written | None) -> None:
        """The index is about to lose a transcript, so this is the last chance to mend its copy."""
        if self.enabled:
            with self._open() as archive:
                if copy := _save(archive, index, file, written):
                    _mend(archive, index, copy)

    def unsaved(self, index: sqlite3.Connection) -> list[int]:
        """An archived transcript is among them if the archive was replaced, or could not take it."""
        if not self.enabled:
            return []
        with self._open() as archive:
            saved = {copy.generation: copy.token for copy in archive.copies()}
        rows = index.execute("SELECT id, generation, token FROM files WHERE session")
        return [file for file, generation, token in rows if saved.get(generation) != token]

    def restore(self, writer: Writer) -> bool:
        """Give the index some copies that it lacks, and delete those that add nothing. True if there may be more."""
        if not self.exists():
            return False
        index, room = writer.db, _RESTORED_BYTES_PER_BATCH
        live = {
            generation for (generation,) in index.execute("SELECT generation FROM files WHERE session AND NOT archived")
        }
        restored = dict(index.execute("SELECT generation, id FROM files WHERE session AND archived"))
        with self._open() as archive:
            for copy in archive.copies():
                if copy.source in writer.policy.unread:
                    if copy.generation in restored:
                        writer.drop(restored[copy.generation])
                    continue
                if copy.generation in live or (copy.generation in restored and not is_live(index, copy.session)):
                    continue
                if self.enabled and is_superseded(archive, index, copy):
                    archive.delete(copy.id)
                    if copy.generation in restored:
                        writer.drop(restored[copy.generation])
                elif copy.generation not in restored and not writer.exclusions.keeps_out(
                    copy.source, copy.opened_facts()
                ):
                    copy = copy if archive.is_sound(copy) else copy.marked_as_damaged()
                    room -= _restore(writer, copy, _sound_blocks(archive, index, copy))
                    if room < 0:
                        return True
        return False

    def purge(self, writer: Writer, vacuum: bool) -> None:
        """Remove what the policy omits, and secrets that an earlier release missed, from every byte of the file."""
        rescrub = vacuum or not meta.setting(writer.db, meta.REREADING)  # an upgrade does that in steps
        if self.exists():
            with self._open() as archive:
                if purge(archive, writer.policy, writer.exclusions, rescrub) or vacuum:
                    archive.commit_and_vacuum()

    def rescrub_some(self, writer: Writer, deadline: Deadline) -> bool:
        """Redact copies that an earlier release made. True if there may be more."""
        if not self.exists():
            return False
        with self._open() as archive:
            return rescrub_some(archive, writer.policy, deadline)

    def mend(self, index: sqlite3.Connection) -> Damage:
        """Check every block, and replace each damaged one that the index has too."""
        found = []
        if self.exists():
            with self._open() as archive:
                found = [_mend(archive, index, copy) for copy in archive.copies()]
        meta.set_setting(index, meta.ARCHIVE_UNCHECKED, 0)
        damage = Damage(sum(one.mended for one in found), sum(one.lost for one in found))
        meta.set_setting(index, meta.ARCHIVE_LOSSES, damage.lost)
        return damage

    def problems(self) -> list[str]:
        """With the database's own structure."""
        with self._open() as archive:
            return archive.damage()


def keep_in_index(writer: Writer, file: int) -> None:
    """The archive cannot take a transcript that is about to be lost, so the index holds it as an archived one."""
    if copy := _as_copy(writer.db, file):
        _restore(writer, copy, list(stored_blocks(writer.db, file, 0)))


def _as_copy(index: sqlite3.Connection, file: int) -> Copy | None:
    row = index.execute(
        "SELECT NULL, generation, files.source, sid, CASE WHEN titled THEN title ELSE side_title END, token,"
        " (SELECT coalesce(max(seq) + 1, 0) FROM blocks WHERE file = files.id), facts, ?, source_version"
        " FROM files JOIN sessions ON sessions.id = session WHERE files.id = ?",
        (schema.DERIVATION, file),
    ).fetchone()
    return Copy._make(row) if row else None


def _save(archive: ArchiveFile, index: sqlite3.Connection, file: int, written: Written | None) -> Copy | None:
    now = _as_copy(index, file)
    if not now:
        return None
    before = archive.copy_of(now.generation)
    copy = archive.put_copy(now._replace(id=before.id) if before else now)
    token_before, changed = written or Written(now.token, set())
    blocks: Iterator[StoredBlock]
    if before and (before.token, before.derivation) == (token_before, now.derivation):
        archive.delete_blocks(copy, now.blocks)
        blocks = (block for seq in sorted(changed) for block in stored_blocks(index, file, seq, seq + 1))
    else:  # it is new, or missed some writes while the archive was off
        archive.delete_blocks(copy, 0)
        blocks = stored_blocks(index, file, 0)
    for block in blocks:
        archive.put_block(copy, block)
    return now._replace(id=copy)


def _mend(archive: ArchiveFile, index: sqlite3.Connection, copy: Copy) -> Damage:
    damaged = [keys.seq for keys in archive.block_keys(copy) if archive.block(copy.id, keys.seq) is None]
    is_sound = archive.is_sound(copy)
    if is_sound and not damaged:
        return Damage()
    select = "SELECT id FROM files WHERE generation = ? AND session"
    [file] = index.execute(select, (copy.generation,)).fetchone() or [0]
    whole = [block for seq in damaged for block in stored_blocks(index, file, seq, seq + 1)]
    for block in whole:
        archive.put_block(copy.id, block)
    mended, lost = len(whole), len(damaged) - len(whole)
    if is_sound:
        return Damage(mended, lost)
    known = _as_copy(index, file)
    if known is None or known.opened_facts().damaged:  # as they are once they were restored from this very row
        return Damage(mended, lost + 1)
    archive.put_copy(known._replace(id=copy.id, token=copy.token, blocks=copy.blocks))
    return Damage(mended + 1, lost)


def _sound_blocks(archive: ArchiveFile, index: sqlite3.Connection, copy: Copy) -> Iterator[StoredBlock]:
    """A damaged block costs only itself. A copy that could not be purged is redacted on its way."""
    for keys in archive.block_keys(copy):
        if block := archive.block(copy.id, keys.seq):
            yield rescrubbed(block, copy.derivation) if copy.derivation < schema.DERIVATION else block
        else:
            meta.set_setting(index, meta.ARCHIVE_LOSSES, meta.setting(index, meta.ARCHIVE_LOSSES) + 1)


def _restore(writer: Writer, copy: Copy, blocks: Iterable[StoredBlock]) -> int:
    """Returns the copy's size."""
    file = writer.file(f"{PATH_PREFIX}{copy.generation}".encode(), (copy.source, ""))
    writer.db.execute(
        "UPDATE files SET archived = 1, generation = ?, token = ?, source_version = ? WHERE id = ?",
        (copy.generation, copy.token, copy.source_version, file),
    )
    writer.describe(file, copy.source, scrubbed_facts(copy.opened_facts()), scrub(copy.title))
    size = 0
    for block in blocks:
        writer.put(file, block, None)
        size += len(block.payload)
    return size
