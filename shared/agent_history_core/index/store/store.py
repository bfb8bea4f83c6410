"""The index together with what governs it: the settings, the forgotten list and the archive."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agent_history_core import config
from agent_history_core.index.policy import Policy, load_forgotten
from agent_history_core.index.store.archive import Archive
from agent_history_core.index.store.database import LOCK_SECONDS, Database, set_setting, setting
from agent_history_core.index.store.schema import TEXT_TABLES
from agent_history_core.index.store.sessions import decode_facts
from agent_history_core.index.store.writer import Writer, stored_blocks
from agent_history_core.locations import Root, forgotten_path

_SAVED_PER_BATCH = 200


class Store:
    def __init__(self, index: str, roots: list[Root], config_path: str | None) -> None:
        self.database = Database(index)
        self.config = config.Config()
        self.policy = Policy((), ())
        self.archive = Archive(index, enabled=False)
        self.revision = 0  # rises when the settings or the forgotten list change
        self._given_roots, self._config_path = roots, config_path
        self._seen: list[tuple[int, int, int]] | None = None

    @property
    def roots(self) -> list[Root]:
        return sorted({*self._given_roots, *self.config.roots})

    def reload(self) -> None:
        """Read the settings and the forgotten list again, if they changed."""
        index = self.database.path
        seen = [_version(path) for path in (self._config_path, forgotten_path(index)) if path]
        if seen != self._seen:
            loaded = config.load(self._config_path) if self._config_path else config.Config()
            exclude = {*loaded.exclude, *(os.path.realpath(path) for path in loaded.exclude if os.path.isabs(path))}
            self.policy = Policy(tuple(sorted(exclude)), load_forgotten(index))
            self.config, self.archive, self._seen = loaded, Archive(index, loaded.archive), seen
            self.revision += 1

    @contextmanager
    def batch(self, timeout: float = LOCK_SECONDS) -> Iterator[Writer]:
        """A transaction. The archive commits first, so it is never behind the index."""
        with self.database.writing(timeout) as db:
            self.reload()

            def before_loss(file: int) -> None:
                self.archive.save(db, [file])
                if self.archive.state():
                    set_setting(db, "reconciled", "no")

            writer = Writer(db, self.policy, before_loss)
            yield writer
            writer.finish()
            self.archive.save(db, sorted(writer.written))

    def enforce_policy(self, timeout: float = LOCK_SECONDS) -> None:
        """Make the stores match a changed `exclude` or forgotten list. The work is repeated if it is cut short."""
        with self.database.reading() as db:
            if setting(db, "policy") == self.policy.key:
                return
        with self.database.writing(timeout) as db:
            self.reload()
            policy = self.policy
            if setting(db, "policy") == policy.key:
                return
            self.archive.purge(policy)
            writer = Writer(db, policy, lambda file: None)
            _apply(writer, policy)
            writer.finish()
            for table in (*TEXT_TABLES, "titles"):  # a deleted term stays in FTS segments until they are merged
                db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
            db.commit()
            db.execute("VACUUM")
            with suppress(FileNotFoundError):
                os.remove(self.database.damaged_path)
            if not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                set_setting(db, "policy", policy.key)

    def tidy(self, timeout: float = LOCK_SECONDS) -> None:
        """Once the files are read: index stored text whose file is away, and reconcile the archive."""
        with self.database.reading() as db:
            unindexed, reconciled = setting(db, "unindexed"), setting(db, "reconciled", "")
            files = [row[0] for row in db.execute("SELECT id FROM files WHERE stale")] if unindexed else []
        for file in files:
            with self.batch(timeout) as writer:
                writer.reindex(file)
        if unindexed:
            with self.batch(timeout) as writer:
                set_setting(writer.db, "unindexed", 0)
        more = reconciled != self.archive.state()
        while more:
            with self.batch(timeout) as writer:
                unsaved = self.archive.unsaved(writer.db)
                self.archive.save(writer.db, unsaved[:_SAVED_PER_BATCH])
                more = len(unsaved) > _SAVED_PER_BATCH or self.archive.restore(writer)
                if not more:
                    set_setting(writer.db, "reconciled", self.archive.state())


def _version(path: str) -> tuple[int, int, int]:
    try:
        status = os.stat(path)
    except OSError:
        return (0, 0, 0)
    return (status.st_size, status.st_mtime_ns, status.st_ino)


def _apply(writer: Writer, policy: Policy) -> None:
    db = writer.db
    # What an earlier policy kept out is read again, and kept out again if this one says so.
    db.execute("UPDATE files SET stale = 1, signature = '' WHERE (omitted OR blanked OR withheld) AND NOT archived")
    for file, source, facts, archived in db.execute(
        "SELECT id, source, facts, archived FROM files WHERE session"
    ).fetchall():
        if not policy.omissions.covers(source, decode_facts(facts)):
            continue
        about_it = "FROM captions WHERE key IN (SELECT key FROM anchors WHERE file = ?)"
        db.execute(f"UPDATE files SET withheld = 1 WHERE id IN (SELECT file {about_it})", (file,))
        db.execute(f"DELETE {about_it}", (file,))
        if archived:
            writer.remove(file)
        else:
            writer.empty(file)
            db.execute("UPDATE files SET omitted = 1 WHERE id = ?", (file,))
    for lead in policy.traces:
        for file, seq in db.execute("SELECT file, seq FROM blocks WHERE lead = ?", (lead,)).fetchall():
            for block in list(stored_blocks(db, file, seq, seq + 1)):
                writer.put(file, block, None)
