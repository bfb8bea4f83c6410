"""The index together with what governs it: the settings, the forgotten list and the archive."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from agent_history_core import config
from agent_history_core.errors import BusyError, CorruptError, NewerIndexError, StorageError
from agent_history_core.index import meta
from agent_history_core.index.forgotten import load_forgotten
from agent_history_core.index.meta import set_setting, setting
from agent_history_core.index.policy import Policy
from agent_history_core.index.store import archive_upkeep, backfill, enforcement, versions
from agent_history_core.index.store.archive import Archive
from agent_history_core.index.store.database import Database
from agent_history_core.index.store.project_homes import ProjectHomes
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.writer import Writer
from agent_history_core.locations import Place, Root, forgotten_path, present_roots_at, roots_at
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import NEVER, Deadline
from agent_history_core.system.stamps import Stamp, stamp_of

_STEP_SECONDS = 0.15  # of tidying in one transaction, for which a query may have to wait


class Debts(NamedTuple):
    """What is still to be done before the stored files hold nothing that the policy omits."""

    removal: bool  # of rows from the index
    erasure: bool  # of their bytes
    archive: bool  # it has not been purged
    traces: bool  # a fork may hold turns that a forgotten session added later


class Store:
    """Owns one index with its settings, policy and archive, and opens every snapshot and transaction on it."""

    def __init__(self, index: str, roots: list[Place], config_path: str | None) -> None:
        self.database = Database(index)
        self.config = config.Config()
        self.policy = Policy((), ())
        self.archive = Archive(index, enabled=False)
        self.revision = 0  # rises when the settings or the forgotten list change
        self.given_places, self.config_path = roots, config_path
        self.projects = ProjectHomes()
        self._loaded: list[Stamp | None] | None = None

    @property
    def roots(self) -> list[Root]:
        """The homes of the agents that are read, as their links lead now."""
        return roots_at(self._read_places)

    @property
    def present_roots(self) -> list[Root]:
        """Those of them that hold history."""
        return present_roots_at(self._read_places)

    @property
    def _read_places(self) -> list[Place]:
        unread = self.config.unread
        return [place for place in (*self.usual_places, *self.listed_places) if place[0] not in unread]

    @property
    def usual_places(self) -> list[Place]:
        """Those that are read without any setting."""
        return [*self.given_places, *self.projects.found.known]

    @property
    def listed_places(self) -> list[Place]:
        """Those that the settings' `roots` lead to."""
        return [*self.config.places, *self.projects.found.listed]

    def look_in_projects(self) -> bool:
        """True if that changed the roots. Without a settings file, a store reads only the homes that it was given."""
        return bool(self.config_path) and self.projects.look(self.config.places, self.policy)

    def has_new_homes(self) -> bool:
        """What was just read may have named a project in which another agent keeps its history."""
        with self.snapshot() as snapshot:
            return self.projects.learn(snapshot.db) and self.look_in_projects()

    def reload(self) -> None:
        """Read the settings and the forgotten list again, if they changed."""
        index = self.database.path
        stamps = [stamp_of(path) for path in (self.config_path, forgotten_path(index)) if path]
        if stamps != self._loaded:
            loaded = config.load(self.config_path) if self.config_path else config.Config()
            exclude = tuple(sorted(set(loaded.exclude)))
            try:
                forgotten = load_forgotten(index)
            except StorageError:  # nothing is written until it can be read, but answers still obey `exclude`
                self.policy = Policy(exclude, (), unread=loaded.unread)
                raise
            outdated = tuple(entry for entry in forgotten if entry.reading != versions.reading_of(entry.source))
            self.policy = Policy(exclude, forgotten, outdated, loaded.unread)
            self.config, self.archive, self._loaded = loaded, Archive(index, loaded.archive), stamps
            self.revision += 1

    @contextmanager
    def snapshot(self, deadline: Deadline = NEVER) -> Iterator[Snapshot]:
        with self.database.reading(deadline) as db:
            yield Snapshot(db, deadline)

    @contextmanager
    def obedient_snapshot(self, deadline: Deadline = NEVER) -> Iterator[Snapshot]:
        """One that holds nothing that the policy omits, even if the index cannot be written to make it so."""
        with suppress(StorageError):  # the thread that writes may have been too busy to do this
            self.reload()
        with ExitStack() as stack:
            try:
                db = stack.enter_context(self.database.reading(deadline))
                if (enforced := setting(db, meta.POLICY)) != self.policy.key:
                    stack.close()
                    self._remove_omitted(deadline, follows_an_upgrade=enforced == meta.OWED)
                    db = stack.enter_context(self.database.reading(deadline))
                    enforced = setting(db, meta.POLICY)
                is_obedient = enforced == self.policy.key
            except (CorruptError, NewerIndexError):
                raise
            except StorageError:  # it may only be that it could not be upgraded
                is_obedient = False
            if not is_obedient:
                from agent_history_core.index.store.working_copy import working_copy

                stack.close()
                db = stack.enter_context(working_copy(self.database, self.policy))
            yield Snapshot(db, deadline)

    def _remove_omitted(self, deadline: Deadline, follows_an_upgrade: bool) -> None:
        """Or wait for whoever is at it. Either costs far less than a copy of a large index."""
        patience = timeouts.MAINTENANCE_LOCK if follows_an_upgrade else timeouts.WRITE_LOCK
        self.database.require_writable()
        with suppress(BusyError), self.batch(min(patience, deadline.remaining() / 2)) as writer:
            enforcement.apply_policy(writer)

    @contextmanager
    def batch(self, timeout: float = timeouts.WRITE_LOCK) -> Iterator[Writer]:
        """A transaction. The archive commits first, so it is behind the index only after a fault."""
        with self.database.writing(timeout) as db:
            self.reload()
            archive = self.archive
            writer: Writer = Writer(db, self.policy, lambda file: archive_upkeep.before_loss(archive, writer, file))
            archive_upkeep.begin(archive, db)
            yield writer
            if writer.exclusions.additions:
                enforcement.remove_omitted(writer)
            writer.finish()
            archive_upkeep.finish(archive, writer)

    def upgrade(self) -> None:
        """Make the index, or bring it to this release's format, as any transaction does first."""
        with self.database.writing(timeouts.MAINTENANCE_LOCK):
            pass

    def reset(self) -> None:
        """Empty every projection, and have every transcript read again."""
        with self.database.writing(timeouts.MAINTENANCE_LOCK) as db:
            versions.reset_derived(db)

    def is_policy_enforced(self) -> bool:
        with self.snapshot() as snapshot:
            return self.is_obeyed_in(snapshot)

    def is_obeyed_in(self, snapshot: Snapshot) -> bool:
        """Whether it holds nothing that the policy omits."""
        return bool(setting(snapshot.db, meta.POLICY) == self.policy.key)

    def debts(self, snapshot: Snapshot) -> Debts:
        db = snapshot.db
        return Debts(
            removal=setting(db, meta.POLICY) != self.policy.key,
            erasure=bool(setting(db, meta.UNERASED)),
            archive=not archive_upkeep.is_purged(self.archive, db),
            traces=bool(setting(db, meta.FORGOTTEN_COPIED)),
        )

    def enforce_policy(self, timeout: float = timeouts.WRITE_LOCK) -> Debts:
        """Make the stores match `exclude` and the forgotten list. Returns what is left for later.

        It raises only if the rows cannot be removed from the index. The rest is tried again at each call.
        """
        with self.snapshot() as snapshot:
            db, debts = snapshot.db, self.debts(snapshot)
            may_purge = debts.archive and not archive_upkeep.has_just_failed(self.archive, db)
            is_first_try = debts.removal or setting(db, meta.UNERASED) == meta.IN_PAGES
        if not (debts.removal or debts.erasure or may_purge):
            return debts
        if debts.removal:
            with self.batch(timeout) as writer:
                enforcement.apply_policy(writer)
        try:
            self._erase(timeout if is_first_try else 0)
        except (CorruptError, NewerIndexError):
            raise
        except StorageError:
            pass  # `status` says so
        with self.snapshot() as snapshot:
            return self.debts(snapshot)

    def _erase(self, timeout: float) -> None:
        with self.batch(timeout) as writer:
            archive, db = self.archive, writer.db
            if not archive_upkeep.is_purged(archive, db) and not archive_upkeep.has_just_failed(archive, db):
                archive_upkeep.purge(archive, writer)
        with self.database.writing(timeout) as db:
            enforcement.erase(self.database, db, patience=min(timeout / 4, timeouts.SQLITE_BUSY))

    def mend_archive(self) -> None:
        """If other hands have changed it."""
        with self.snapshot() as snapshot:
            if not archive_upkeep.is_unchecked(snapshot):
                return
        with self.batch(timeouts.MAINTENANCE_LOCK) as writer:
            archive_upkeep.mend(self.archive, writer)

    def tidy(self, timeout: float = timeouts.WRITE_LOCK) -> None:
        """Do all of `tidy_steps`."""
        for _ in self.tidy_steps(timeout):
            pass

    def tidy_steps(self, timeout: float) -> Iterator[None]:
        """The work that needs no transcript, and follows their reading. It pauses after each transaction."""
        with self.database.reading() as db:
            unindexed, backfilling = setting(db, meta.UNINDEXED), backfill.is_owed(db)
            rereading = setting(db, meta.REREADING)
            reconciling = not archive_upkeep.is_reconciled(self.archive, db)
            reconciling = reconciling and not archive_upkeep.has_just_failed(self.archive, db)
        if unindexed:
            yield from self._index_what_is_away(timeout)
        while backfilling and self.backfill_some(timeout):
            yield
        if rereading:
            yield from self._rescrub_archive(timeout)
        while reconciling:
            with self.batch(timeout) as writer:
                reconciling = archive_upkeep.reconcile(self.archive, writer)
            if reconciling:
                yield
        if rereading:  # the text that was replaced may have held secrets
            with self.batch(timeout) as writer:
                meta.owe_erasure(writer.db)
                set_setting(writer.db, meta.REREADING, 0)
            self.enforce_policy(timeout)

    def backfill_some(self, timeout: float) -> bool:
        """One transaction's share of deriving projections again. False if there was nothing to do."""
        with self.database.reading() as db:
            if not backfill.is_owed(db):
                return False
        with self.batch(timeout) as writer:
            writer.backfill(Deadline(_STEP_SECONDS))
        return True

    def _rescrub_archive(self, timeout: float) -> Iterator[None]:
        while True:
            with self.batch(timeout) as writer:
                if not archive_upkeep.rescrub_some(self.archive, writer, Deadline(_STEP_SECONDS)):
                    return
            yield

    def _index_what_is_away(self, timeout: float) -> Iterator[None]:
        """After a rebuild, the stored blocks of the transcripts that could not be read again, the latest first."""
        with self.database.reading() as db:
            query = "SELECT file FROM blocks WHERE inherited_mask IS NULL GROUP BY file ORDER BY max(time) DESC"
            files = db.execute(query).fetchall()
        for (file,) in files:
            with self.batch(timeout) as writer:
                writer.reindex(file)
            yield
        with self.batch(timeout) as writer:
            versions.note_whether_unindexed(writer.db)
