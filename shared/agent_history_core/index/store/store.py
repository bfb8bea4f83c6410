"""The index together with what governs it: the settings, the forgotten list and the archive."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agent_history_core import config
from agent_history_core.index import meta
from agent_history_core.index.meta import set_setting, setting
from agent_history_core.index.policy import Policy, load_forgotten
from agent_history_core.index.store import versions
from agent_history_core.index.store.archive import Archive
from agent_history_core.index.store.database import Database
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.transcripts import decode_facts, stored_blocks
from agent_history_core.index.store.writer import Writer
from agent_history_core.locations import Place, Root, forgotten_path, roots_at
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import NEVER, Deadline
from agent_history_core.system.stamps import Stamp, stamp_of

_SAVED_PER_BATCH = 200


class Store:
    """Owns one index with its settings, policy and archive, and opens every snapshot and transaction on it."""

    def __init__(self, index: str, roots: list[Place], config_path: str | None) -> None:
        self.database = Database(index)
        self.config = config.Config()
        self.policy = Policy((), ())
        self.archive = Archive(index, enabled=False)
        self.revision = 0  # rises when the settings or the forgotten list change
        self.given_places, self.config_path = roots, config_path
        self._loaded: list[Stamp | None] | None = None

    @property
    def roots(self) -> list[Root]:
        """As their links lead now."""
        return roots_at([*self.given_places, *self.config.places])

    def reload(self) -> None:
        """Read the settings and the forgotten list again, if they changed."""
        index = self.database.path
        stamps = [stamp_of(path) for path in (self.config_path, forgotten_path(index)) if path]
        if stamps != self._loaded:
            loaded = config.load(self.config_path) if self.config_path else config.Config()
            exclude = {*loaded.exclude, *(os.path.realpath(path) for path in loaded.exclude if os.path.isabs(path))}
            self.policy = Policy(tuple(sorted(exclude)), load_forgotten(index))
            self.config, self.archive, self._loaded = loaded, Archive(index, loaded.archive), stamps
            self.revision += 1

    @contextmanager
    def snapshot(self, deadline: Deadline = NEVER) -> Iterator[Snapshot]:
        with self.database.reading(deadline) as db:
            yield Snapshot(db, deadline)

    @contextmanager
    def batch(self, timeout: float = timeouts.WRITE_LOCK) -> Iterator[Writer]:
        """A transaction. The archive commits first, so it is never behind the index."""
        with self.database.writing(timeout) as db:
            self.reload()

            def before_loss(file: int) -> None:
                self.archive.save(db, {file: writer.written.get(file)})
                if self.archive.state():
                    set_setting(db, meta.RECONCILED, "no")

            writer = Writer(db, self.policy, before_loss)
            yield writer
            writer.finish()
            self.archive.discard(writer.wrongly_kept)
            self.archive.save(db, writer.written)

    def upgrade(self) -> None:
        """Make the index, or bring it to this release's format, as any transaction does first."""
        with self.database.writing(timeouts.MAINTENANCE_LOCK):
            pass

    def reset(self) -> None:
        """Empty every projection, and have every transcript read again."""
        with self.database.writing(timeouts.MAINTENANCE_LOCK) as db:
            versions.reset_derived(db)

    def is_policy_enforced(self) -> bool:
        with self.database.reading() as db:
            return bool(setting(db, meta.POLICY) == self.policy.key)

    def enforce_policy(self, timeout: float = timeouts.WRITE_LOCK) -> None:
        """Make the stores match a changed `exclude` or forgotten list. The work is repeated if it is cut short."""
        if self.is_policy_enforced():
            return
        with self.database.writing(timeout) as db:
            self.reload()
            policy = self.policy
            if setting(db, meta.POLICY) == policy.key:
                return
            self.archive.purge(policy)
            writer = Writer(db, policy, before_loss=lambda file: None)
            _remove_omitted(writer, policy)
            writer.finish()
            for projection in writer.indexer.projections:
                projection.purge()
            db.commit()
            db.execute("VACUUM")
            with suppress(FileNotFoundError):
                os.remove(self.database.damaged_path)
            log_is_in_use = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            if not log_is_in_use:
                set_setting(db, meta.POLICY, policy.key)

    def tidy(self, timeout: float = timeouts.WRITE_LOCK) -> None:
        """Do all of `tidy_steps`."""
        for _ in self.tidy_steps(timeout):
            pass

    def tidy_steps(self, timeout: float) -> Iterator[None]:
        """The work that needs no transcript, and follows their reading. It pauses after each transaction."""
        with self.database.reading() as db:
            unindexed, backfilling = setting(db, meta.UNINDEXED), bool(versions.backfill_marks(db))
            reconciled = setting(db, meta.RECONCILED, "")
        if unindexed:
            yield from self._index_what_is_away(timeout)
        while backfilling:
            with self.batch(timeout) as writer:
                for file in writer.indexer.backfill():
                    writer.touch(file)
                backfilling = bool(versions.backfill_marks(writer.db))
            yield
        if reconciled != self.archive.state():
            yield from self._reconcile_archive(timeout)

    def _index_what_is_away(self, timeout: float) -> Iterator[None]:
        """After a rebuild, the stored blocks of the transcripts that could not be read again."""
        with self.database.reading() as db:
            files = db.execute("SELECT DISTINCT file FROM blocks WHERE inherited_mask IS NULL").fetchall()
        for (file,) in files:
            with self.batch(timeout) as writer:
                writer.reindex(file)
            yield
        with self.batch(timeout) as writer:
            left = writer.db.execute("SELECT EXISTS (SELECT 1 FROM blocks WHERE inherited_mask IS NULL)").fetchone()[0]
            set_setting(writer.db, meta.UNINDEXED, left)

    def _reconcile_archive(self, timeout: float) -> Iterator[None]:
        while True:
            with self.batch(timeout) as writer:
                unsaved = self.archive.unsaved(writer.db)
                self.archive.save(writer.db, dict.fromkeys(unsaved[:_SAVED_PER_BATCH]))
                if len(unsaved) <= _SAVED_PER_BATCH and not self.archive.restore(writer):
                    set_setting(writer.db, meta.RECONCILED, self.archive.state())
                    return
            yield


def _remove_omitted(writer: Writer, policy: Policy) -> None:
    db = writer.db
    # What an earlier policy kept out is read again, and kept out again if this one says so.
    db.execute("UPDATE files SET stale = 1, revision = '' WHERE (omitted OR blanked OR withheld) AND NOT archived")
    files = db.execute("SELECT id, source, facts, archived FROM files WHERE session").fetchall()
    for file, source, facts, archived in files:
        if not policy.omissions.covers(source, decode_facts(facts)):
            continue
        captions_about_it = "FROM captions WHERE key IN (SELECT key FROM anchors WHERE file = ?)"
        db.execute(f"UPDATE files SET withheld = 1 WHERE id IN (SELECT file {captions_about_it})", (file,))
        db.execute(f"DELETE {captions_about_it}", (file,))
        if archived:
            writer.remove(file)
        else:
            writer.empty(file)
            # A new token turns away any slice of it that a worker has read meanwhile.
            db.execute("UPDATE files SET omitted = 1, token = random() WHERE id = ?", (file,))
    for turn_key in policy.traces:
        for file, seq in db.execute("SELECT file, seq FROM blocks WHERE turn_key = ?", (turn_key,)).fetchall():
            for block in list(stored_blocks(db, file, seq, seq + 1)):
                writer.put(file, block, None)  # which blanks the forgotten messages in it
