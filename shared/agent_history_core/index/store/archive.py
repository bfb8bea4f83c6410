"""The opt-in archive: redacted copies of transcripts, in a file that no rebuild touches.

A transcript has one *copy*, which follows it until it loses a message. Then that copy stays as it is, and a new one
begins. A copy that no live transcript has is served as an archived transcript, and the rule for forks hides whatever
a live one holds too.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import groupby

from agent_history_core.index.blocks import StoredBlock, pack, split_hashes, unpack
from agent_history_core.index.policy import Policy
from agent_history_core.index.store.archive_file import ArchiveFile, Copy
from agent_history_core.index.store.transcripts import decode_facts, stored_blocks, untitled
from agent_history_core.index.store.writer import Writer, Written
from agent_history_core.locations import archive_path

PATH_PREFIX = "archive:"  # of an archived transcript's path in the index
_RESTORED_BYTES_PER_BATCH = 2 << 20


class Archive:
    """Keeps the archive and the index in step. Used only under the index's write lock."""

    def __init__(self, index: str, enabled: bool) -> None:
        self.path, self.enabled = archive_path(index), enabled

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def state(self) -> str:
        """Changes when the archive is turned on or off, or when its file is put there by other hands."""
        if self.exists():
            return f"{self.enabled} {os.stat(self.path).st_ino}"
        return "wanted" if self.enabled else ""

    @contextmanager
    def _open(self) -> Iterator[ArchiveFile]:
        with closing(ArchiveFile(self.path)) as archive:
            archive.begin()
            yield archive
            archive.commit()

    def save(self, index: sqlite3.Connection, files: Mapping[int, Written | None]) -> None:
        """Bring the copies of these live transcripts up to date, given what this transaction changed in each."""
        if self.enabled and files:
            with self._open() as archive:
                for file, written in files.items():
                    _save(archive, index, file, written)

    def unsaved(self, index: sqlite3.Connection) -> list[int]:
        if not self.enabled:
            return []
        with self._open() as archive:
            saved = {copy.generation: copy.token for copy in archive.copies()}
        rows = index.execute("SELECT id, generation, token FROM files WHERE session AND NOT archived")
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
                if copy.generation in live or (copy.generation in restored and not _is_live(index, copy.session)):
                    continue
                if self.enabled and _is_superseded(archive, index, copy):
                    archive.delete(copy.id)
                    if copy.generation in restored:
                        writer.remove(restored[copy.generation])
                elif copy.generation not in restored:
                    room -= _restore(archive, writer, copy)
                    if room < 0:
                        return True
        return False

    def discard(self, generations: list[str]) -> None:
        if generations and self.exists():
            with self._open() as archive:
                for copy in filter(None, map(archive.copy_of, generations)):
                    archive.delete(copy.id)

    def purge(self, policy: Policy) -> None:
        """Remove what the policy omits, from every byte of the file."""
        if not self.exists():
            return
        with self._open() as archive:
            for copy in archive.copies():
                if policy.omissions.covers(copy.source, decode_facts(copy.facts)):
                    archive.delete(copy.id)
                elif policy.traces:
                    _blank_forgotten(archive, copy, policy)

    def problems(self) -> list[str]:
        with self._open() as archive:
            return archive.damage()


def _save(archive: ArchiveFile, index: sqlite3.Connection, file: int, written: Written | None) -> None:
    row = index.execute(
        "SELECT generation, files.source, sid, CASE WHEN titled THEN title ELSE side_title END, token,"
        " (SELECT coalesce(max(seq) + 1, 0) FROM blocks WHERE file = files.id), facts"
        " FROM files JOIN sessions ON sessions.id = session WHERE files.id = ? AND NOT files.archived",
        (file,),
    ).fetchone()
    if not row:
        return
    now = Copy(None, *row)
    before = archive.copy_of(now.generation)
    copy = archive.put_copy(now._replace(id=before.id) if before else now)
    token_before, changed = written or Written(now.token, set())
    blocks: Iterator[StoredBlock]
    if before and before.token == token_before:
        archive.delete_blocks(copy, now.blocks)
        blocks = (block for seq in sorted(changed) for block in stored_blocks(index, file, seq, seq + 1))
    else:  # it is new, or missed some writes while the archive was off
        archive.delete_blocks(copy, 0)
        blocks = stored_blocks(index, file, 0)
    for block in blocks:
        archive.put_block(copy, block)


def _blank_forgotten(archive: ArchiveFile, copy: Copy, policy: Policy) -> None:
    for seq, turn_key, message_hashes in archive.block_keys(copy.id):
        if turn_key in policy.traces:
            block = archive.block(copy.id, seq)
            messages = unpack(block.payload)
            if (kept := policy.blank(turn_key, message_hashes, messages)) != messages:
                block.payload = pack(kept)
                archive.put_block(copy.id, block)
                archive.put_copy(copy._replace(title="", facts=untitled(copy.facts)))


def _is_live(index: sqlite3.Connection, session: str) -> bool:
    query = "SELECT 1 FROM sessions JOIN files ON session = sessions.id WHERE sid = ? AND NOT files.archived"
    return index.execute(query, (session,)).fetchone() is not None


def _is_superseded(archive: ArchiveFile, index: sqlite3.Connection, copy: Copy) -> bool:
    """Whether the session's live transcripts, and so their own copies, hold every message of this one."""
    for turn_key, blocks in groupby(archive.block_keys(copy.id), key=lambda block: block.turn_key):
        rows = index.execute(
            "SELECT message_hashes FROM blocks JOIN contents ON block = blocks.id JOIN files ON files.id = file"
            " JOIN sessions ON sessions.id = session WHERE turn_key = ? AND sid = ? AND NOT files.archived",
            (turn_key, copy.session),
        )
        live = {found for (hashes,) in rows for found in split_hashes(hashes)}
        if not all(live.issuperset(split_hashes(block.message_hashes)) for block in blocks):
            return False
    return True


def _restore(archive: ArchiveFile, writer: Writer, copy: Copy) -> int:
    """Returns the copy's size."""
    file = writer.file(f"{PATH_PREFIX}{copy.generation}".encode(), (copy.source, ""))
    writer.db.execute("UPDATE files SET archived = 1, generation = ? WHERE id = ?", (copy.generation, file))
    writer.describe(file, copy.source, decode_facts(copy.facts), copy.title)
    size = 0
    for keys in archive.block_keys(copy.id):
        block = archive.block(copy.id, keys.seq)
        writer.put(file, block, None)
        size += len(block.payload)
    return size
