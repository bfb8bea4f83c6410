"""One transaction's changes to the index. A transcript's checkpoint commits together with its rows."""

import os
import sqlite3
import time
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import msgspec

from agent_history_core.index import checkouts, meta
from agent_history_core.index.blocks import StoredBlock
from agent_history_core.index.policy import Policy
from agent_history_core.index.projections import Derived
from agent_history_core.index.slices import Slice
from agent_history_core.index.store import earlier_text, folders, forks, omitting, sessions
from agent_history_core.index.store.indexer import Indexer
from agent_history_core.index.store.rewrite import Rewrite
from agent_history_core.index.store.transcripts import BEYOND_EVERY_BLOCK, untitled
from agent_history_core.locations import Root
from agent_history_core.sources import SOURCES
from agent_history_core.sources.events import Facts
from agent_history_core.sources.interface import Transcript
from agent_history_core.system.deadline import Deadline

_FIRST_RETRY_SECONDS = 5
_LONGEST_RETRY_SECONDS = 3600
NewBlocks = list[tuple[StoredBlock, Derived | None]]


class Verdict(Enum):
    """What became of a slice."""

    WRITTEN = "its content, or its failure, is recorded"
    NOT_NEEDED = "the index has that revision already, or it cannot be read now"
    OVERTAKEN = "the index has moved on without it, so the transcript must be looked at again"


class Written(NamedTuple):
    """What a transaction changed in a transcript, so that the archive can copy just that."""

    token_before: int
    seqs: set[int]


class _FileState(NamedTuple):
    token: int
    revision: str
    generation: str
    failures: int
    stale: int
    source_version: int
    agent: str
    shared: int


class Writer:
    """Owns a transaction's writes to the stored tables. `finish` then settles the forks and sums up the sessions."""

    def __init__(
        self, db: sqlite3.Connection, policy: Policy, before_loss: Callable[[int], None] = lambda file: None
    ) -> None:
        self.db, self.policy = db, policy
        self.indexer = Indexer(db)
        self.exclusions = folders.Exclusions(db, policy.omissions)
        self.written: dict[int, Written] = {}  # by transcript
        self.before_loss = before_loss  # called with a transcript that is about to lose messages
        self._usual_folders: dict[int, str] = {}  # by transcript: the one that its blocks need not name
        self._sessions: set[int] = set()  # to sum up
        self._unsettled: set[int] = set()  # transcripts whose shared turns must be credited anew
        self._has_looked_at_the_disk = False

    def apply(self, transcript: Transcript, piece: Slice, side_title: str) -> Verdict:
        """Write a slice, unless another process has been at its transcript meanwhile."""
        if transcript.source in self.policy.unread:  # it was switched off after the reading began
            return Verdict.NOT_NEEDED
        file = self.file(os.fsencode(transcript.path), (transcript.source, transcript.home))
        state, version = self._state(file), SOURCES[transcript.source].version
        must_start_anew = bool(state.stale) or state.source_version != version
        if state.token != piece.after:  # the slice follows another one than the last that was written
            return Verdict.OVERTAKEN
        if piece.error:
            self._note_failure(file, piece.error, transcript.revision, state.failures, must_start_anew, version)
            return Verdict.WRITTEN
        if must_start_anew and not piece.starts_anew:  # a rebuild or a new policy came after the reading began
            return Verdict.OVERTAKEN
        if piece.revision == state.revision and not must_start_anew and not state.failures:
            return Verdict.NOT_NEEDED
        if piece.starts_anew and not self._has_looked_at_the_disk:
            checkouts.look_at_the_disk_again()
            self._has_looked_at_the_disk = True
        omitted = self.exclusions.keeps_out(transcript.source, piece.facts) or piece.omitted
        folders.remember_worktrees(self.db, piece.facts)
        if omitted:
            omitting.omit(self, file, transcript.source, piece.facts)
        else:
            self._write_content(file, state, transcript.source, piece, side_title)
        self._note_progress(file, piece, version, omitted)
        return Verdict.WRITTEN

    def file(self, path: bytes, root: Root) -> int:
        """A transcript's row, which is made if there is none."""
        source, home = root
        insert = "INSERT OR IGNORE INTO files (path, home, source) VALUES (?, ?, ?)"
        self.db.execute(insert, (path, os.fsencode(home), source))
        return int(self.db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()[0])

    def _state(self, file: int) -> _FileState:
        select = f"SELECT {', '.join(_FileState._fields)} FROM files WHERE id = ?"
        return _FileState._make(self.db.execute(select, (file,)).fetchone())

    def _note_failure(self, file: int, error: str, revision: str, failures: int, stale: bool, version: int) -> None:
        retry = int(time.time()) + min(_LONGEST_RETRY_SECONDS, _FIRST_RETRY_SECONDS << min(failures, 10))
        self.db.execute(
            "UPDATE files SET error = ?, failures = ?, retry = ?, revision = ?, stale = ?, source_version = ?"
            " WHERE id = ?",
            (error, failures + 1, retry, revision, stale, version, file),
        )

    def _note_progress(self, file: int, piece: Slice, version: int, omitted: bool) -> None:
        can_go_on = piece.cursor is not None and not omitted
        self.db.execute(
            "UPDATE files SET token = ?, revision = ?, modified = ?, source_version = ?, omitted = ?,"
            " bytes_read = CASE WHEN ? THEN bytes_read + ? ELSE 0 END, stale = 0, error = '', failures = 0, retry = 0"
            " WHERE id = ?",
            (
                piece.token,
                piece.revision if piece.last else "",
                int(piece.modified),
                version,
                omitted,
                can_go_on,
                piece.bytes_read,
                file,
            ),
        )
        if can_go_on:
            checkpoint = (file, piece.cursor, msgspec.msgpack.encode(piece.position))
            self.db.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)", checkpoint)
        else:
            self.db.execute("DELETE FROM checkpoints WHERE file = ?", (file,))

    def _write_content(self, file: int, state: _FileState, source: str, piece: Slice, side_title: str) -> None:
        self.written.setdefault(file, Written(state.token, set()))
        blocks = piece.blocks
        if not state.generation:
            self._begin_generation(file)
        elif piece.starts_anew:
            blocks = self._rewrite(file, state, piece)
        if piece.starts_anew and self.policy.is_fork_of_forgotten(source, piece.facts):
            meta.set_setting(self.db, meta.FORGOTTEN_COPIED, 1)
        self.describe(file, source, piece.facts, side_title)
        self._drop_from(file, max([piece.position.blocks, *(block.seq + 1 for block, _ in piece.blocks)]))
        for block, derived in blocks:
            self.put(file, block, derived)
        self._put_captions(file, piece)

    def _begin_generation(self, file: int) -> None:
        self.db.execute("UPDATE files SET generation = ? WHERE id = ?", (os.urandom(8).hex(), file))

    def _rewrite(self, file: int, state: _FileState, piece: Slice) -> NewBlocks:
        """Keep the blocks that have not changed, and drop those that are gone. Returns the ones left to put.

        An old block that is neither kept nor dropped has a changed one in its place, and `put` updates it.
        """
        if not piece.only_reread:
            earlier_text.rescrub_transcript(self.db, file)  # so that its hashes can be compared
        rewrite = Rewrite(self.db, file, [block for block, _ in piece.blocks])
        if not piece.only_reread and rewrite.loses_a_message():
            self.before_loss(file)
            self._begin_generation(file)
        if bool(state.agent) != bool(piece.facts.agent):  # equal blocks are indexed otherwise in a subagent run
            self.empty(file)
            return piece.blocks
        if state.shared:
            self._unsettled |= forks.relatives(self.db, file)
        for old in rewrite.dropped:
            self._drop_from(file, old.seq, old.seq + 1)
        moved = {old.id: new for old, new in rewrite.kept.items() if (old.seq, old.turn) != (new.seq, new.turn)}
        self._move(file, moved)
        self._reset_description(file)
        kept = {new.seq for new in rewrite.kept.values()}
        return [(block, derived) for block, derived in piece.blocks if block.seq not in kept]

    def _move(self, file: int, moved: dict[int, StoredBlock]) -> None:
        """In two passes, since no two blocks may ever have the same place."""
        self.db.executemany("UPDATE blocks SET seq = -1 - seq WHERE id = ?", [(block,) for block in moved])
        places = [(new.seq, new.turn, block) for block, new in moved.items()]
        self.db.executemany("UPDATE blocks SET seq = ?, turn = ? WHERE id = ?", places)
        self.written[file].seqs.update(new.seq for new in moved.values())

    def describe(self, file: int, source: str, facts: Facts, side_title: str) -> None:
        """Record what a transcript says about itself, and put it in its session."""
        db, sid = self.db, facts.session or facts.agent
        db.execute("INSERT OR IGNORE INTO sessions (source, sid) VALUES (?, ?)", (source, sid))
        session = db.execute("SELECT id FROM sessions WHERE sid = ? AND source = ?", (sid, source)).fetchone()[0]
        old_session, born, shared, blanked = db.execute(
            "SELECT session, born, shared, blanked FROM files WHERE id = ?", (file,)
        ).fetchone()
        stored = msgspec.msgpack.encode(facts)
        if blanked:
            stored, side_title = untitled(stored), ""
        db.execute(
            "UPDATE files SET session = ?, agent = ?, born = ?, facts = ?, side_title = ? WHERE id = ?",
            (session, facts.agent, facts.born, stored, side_title, file),
        )
        self._usual_folders[file] = "" if facts.agent else facts.cwd  # a subagent may begin elsewhere than its session
        self._sessions.update(filter(None, (old_session, session)))
        if shared and (old_session, born) != (session, facts.born):
            self._unsettled |= forks.relatives(db, file)

    def put(self, file: int, block: StoredBlock, derived: Derived | None) -> None:
        """Store a new or changed block. Without `derived`, or if it is a copy, it is indexed by `finish`."""
        if omitting.blank_forgotten(self, file, block):
            derived = None
        key, old = self._store(file, block)
        twins = forks.twins(self.db, block.turn_key, file, block.turn)
        if twins or derived is None:
            self.indexer.change(file, key, old, None, None)
            if derived:
                self.indexer.set_aside(key, derived)
            self._unsettled.update((file, *twins))
            return
        self.indexer.change(file, key, old, derived, 0)
        if not old and self._parts_from_relatives(file, block):
            self._unsettled.add(file)  # that may change which of them came first

    def _store(self, file: int, block: StoredBlock) -> tuple[int, Derived | None]:
        """Write a block's row and content. Returns its id, and what the block in that place gave until now."""
        db = self.db
        folder = "" if block.cwd == self._usual_folders.get(file, block.cwd) else block.cwd
        select = "SELECT id, inherited_mask, turn_key FROM blocks WHERE file = ? AND seq = ?"
        key, mask, turn_key = db.execute(select, (file, block.seq)).fetchone() or (None, None, block.turn_key)
        if turn_key != block.turn_key:  # the place held a queued prompt for the time being
            self._drop_from(file, block.seq, block.seq + 1)
            key = None
        if key is None:
            old, key = None, db.execute(
                "INSERT INTO blocks (file, seq, turn, turn_key, time, branch, digest, folder)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (file, block.seq, block.turn, block.turn_key, block.time, block.branch, block.digest(), folder),
            ).lastrowid  # fmt: skip
        else:
            old = self.indexer.to_remove(key, mask)
            update = "UPDATE blocks SET time = ?, branch = ?, digest = ? WHERE id = ?"  # a queued prompt had no branch
            db.execute(update, (block.time, block.branch, block.digest(), key))
            if file in self._usual_folders:
                db.execute("UPDATE blocks SET folder = ?1 WHERE id = ?2 AND folder != ?1", (folder, key))
        assert key is not None
        content = (key, block.message_hashes, block.cwd, block.payload)
        db.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?)", content)
        if file in self.written:
            self.written[file].seqs.add(block.seq)
        return key, old

    def _parts_from_relatives(self, file: int, block: StoredBlock) -> bool:
        """Whether a block of the transcript's own begins a turn right after one that others hold too."""
        select = "SELECT turn_key, turn FROM blocks WHERE file = ? AND seq = ?"
        turn_key, turn = self.db.execute(select, (file, block.seq - 1)).fetchone() or (0, block.turn)
        return turn != block.turn and bool(forks.twins(self.db, turn_key, file, turn))

    def set_side_title(self, file: int, title: str) -> None:
        self.db.execute("UPDATE files SET side_title = ? WHERE id = ?", (title, file))
        self.touch(file)
        self.written.setdefault(file, Written(self._state(file).token, set()))

    def note_title_file(self, path: str, revision: str) -> None:
        """Record that a title file has been applied. With no revision, it is gone."""
        self.db.execute("DELETE FROM side_files WHERE path = ?", (os.fsencode(path),))
        if revision:
            self.db.execute("INSERT INTO side_files VALUES (?, ?)", (os.fsencode(path), revision))

    def touch(self, file: int) -> None:
        """Have the transcript's session summed up again."""
        rows = self.db.execute("SELECT session FROM files WHERE id = ? AND session", (file,))
        self._sessions.update(session for (session,) in rows)

    def reindex(self, file: int) -> None:
        """Index a transcript's stored blocks, without reading it."""
        self._unsettled.add(file)
        self.touch(file)

    def backfill(self, deadline: Deadline) -> None:
        """Give the next blocks to the projections that are being derived again."""
        for file in self.indexer.backfill(deadline):
            self.touch(file)

    def empty(self, file: int) -> None:
        """Remove all that was read from a transcript."""
        self.touch(file)
        self._drop_from(file, 0)
        self._reset_description(file)
        self.db.execute("DELETE FROM checkpoints WHERE file = ?", (file,))
        self.db.execute(
            "UPDATE files SET session = NULL, agent = '', side_title = '', facts = x'80' WHERE id = ?", (file,)
        )

    def _reset_description(self, file: int) -> None:
        """Clear what a reading from the start tells anew."""
        db = self.db
        self.touch_captioned([key for (key,) in db.execute("SELECT key FROM captions WHERE file = ?", (file,))])
        for table in ("anchors", "captions"):
            db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
        db.execute(
            "UPDATE files SET bytes_read = 0, inherits = '', shared = 0, blanked = 0, withheld = 0, turn_base = 0"
            " WHERE id = ?",
            (file,),
        )

    def remove(self, file: int) -> None:
        self.before_loss(file)
        self.drop(file)

    def drop(self, file: int) -> None:
        """Remove a transcript of which nothing needs to be kept."""
        self.empty(file)
        self.db.execute("DELETE FROM files WHERE id = ?", (file,))
        self.written.pop(file, None)

    def remove_path(self, path: str) -> bool:
        """False if the index does not have that transcript."""
        row = self.db.execute("SELECT id FROM files WHERE path = ?", (os.fsencode(path),)).fetchone()
        if row:
            self.remove(row[0])
        return row is not None

    def finish(self) -> None:
        for file in forks.settle(self.db, self.indexer, self._unsettled):
            self.touch(file)
        for session in self._sessions:
            self.indexer.retitle(session, sessions.sum_up(self.db, session))
        self.indexer.flush()
        if self._sessions:
            meta.set_setting(self.db, meta.UPDATED, int(time.time() * 1000))
        self._sessions, self._unsettled = set(), set()

    def _drop_from(self, file: int, start: int, end: int = BEYOND_EVERY_BLOCK) -> None:
        db = self.db
        select = "SELECT id, inherited_mask, turn_key, turn FROM blocks WHERE file = ? AND seq >= ? AND seq < ?"
        for block, mask, turn_key, turn in db.execute(select, (file, start, end)).fetchall():
            self.indexer.change(file, block, self.indexer.to_remove(block, mask), None, None)
            db.execute("DELETE FROM blocks WHERE id = ?", (block,))
            db.execute("DELETE FROM contents WHERE block = ?", (block,))
            self._unsettled |= forks.twins(db, turn_key, file, turn)

    def _put_captions(self, file: int, piece: Slice) -> None:
        captions = [(key, file, title) for key, title in piece.captions if key not in self.policy.anchors]
        anchors = [(file, key, moment) for key, moment in piece.anchors]
        self.db.executemany("INSERT OR REPLACE INTO anchors VALUES (?, ?, ?)", anchors)
        self.db.executemany("INSERT OR REPLACE INTO captions VALUES (?, ?, ?)", captions)
        self.touch_captioned([key for key, _, _ in captions])
        if len(captions) < len(piece.captions):
            self.db.execute("UPDATE files SET withheld = 1 WHERE id = ?", (file,))

    def touch_captioned(self, keys: list[int]) -> None:
        for key in keys:
            for (file,) in self.db.execute("SELECT file FROM anchors WHERE key = ?", (key,)).fetchall():
                self.touch(file)
