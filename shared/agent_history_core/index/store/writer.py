"""One transaction's changes to the index. A file's checkpoint commits together with its rows."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable

import msgspec

from agent_history_core.index.blocks import StoredBlock, pack, unpack
from agent_history_core.index.derive import Derived
from agent_history_core.index.policy import Policy
from agent_history_core.index.postings import Postings
from agent_history_core.index.refresh.assembly import OPEN_BLOCKS
from agent_history_core.index.refresh.reader import Checkpoint, Job, Slice
from agent_history_core.index.scan import Found, signature
from agent_history_core.index.store import forks, sessions
from agent_history_core.index.store.database import set_setting
from agent_history_core.locations import Root
from agent_history_core.sources.events import Facts

_LONGEST_RETRY = 3600


def stored_blocks(db: sqlite3.Connection, file: int, start: int, end: int = 1 << 62) -> Iterable[StoredBlock]:
    rows = db.execute(
        "SELECT seq, turn, lead, time, branch, cwd, chain, payload FROM blocks JOIN contents ON block = id"
        " WHERE file = ? AND seq >= ? AND seq < ? ORDER BY seq",
        (file, start, end),
    )
    return (StoredBlock(*row) for row in rows)


def untitled(facts: bytes) -> bytes:
    """Stored facts without their titles, since a fork's title may quote its forgotten parent."""
    return msgspec.msgpack.encode(msgspec.structs.replace(sessions.decode_facts(facts), custom_title="", auto_title=""))


def job_for(db: sqlite3.Connection, found: Found, policy: Policy) -> Job:
    """Where to go on reading a file."""
    job = Job(os.fsencode(found.path), found.root[0], policy.omissions)
    row = db.execute(
        "SELECT id, generation, offset, stale, facts, data FROM files LEFT JOIN checkpoints ON file = id"
        " WHERE path = ?",
        (job.path,),
    ).fetchone()
    if row:
        file, job.generation, job.offset, stale, facts, data = row
        if data and not stale:
            job.checkpoint, job.facts = msgspec.msgpack.decode(data, type=Checkpoint), sessions.decode_facts(facts)
            end = job.checkpoint.position.blocks
            job.open_blocks = list(stored_blocks(db, file, end - OPEN_BLOCKS, end))
    return job


class Writer:
    def __init__(self, db: sqlite3.Connection, policy: Policy, before_loss: Callable[[int], None]) -> None:
        self.db = db
        self.written: set[int] = set()  # files that took new content
        self._policy = policy
        self._before_loss = before_loss  # called with a file whose content is about to go
        self._postings = Postings(db)
        self._sessions: set[int] = set()
        self._unsettled: set[int] = set()

    def apply(self, found: Found, piece: Slice, name: str) -> bool:
        """Write a slice. False if another writer has moved the file on meanwhile."""
        db, file = self.db, self.file(os.fsencode(found.path), found.root)
        generation, offset, failures, stale, read_at = db.execute(
            "SELECT generation, offset, failures, stale, signature FROM files WHERE id = ?", (file,)
        ).fetchone()
        if (generation, offset) != piece.after or (stale and piece.generation == generation and not piece.error):
            return False
        if piece.error:
            retry = int(time.time()) + min(_LONGEST_RETRY, 5 << min(failures, 10))
            db.execute(
                "UPDATE files SET error = ?, failures = failures + 1, retry = ?, signature = ? WHERE id = ?",
                (piece.error, retry, signature(found.stamp), file),
            )
            return True
        stamp = piece.checkpoint.stamp or found.stamp
        if read_at == signature(stamp) and (piece.generation, piece.checkpoint.offset) == piece.after and not failures:
            return False  # that writer read it to the end, too
        if generation and piece.generation != generation:
            self._before_loss(file)
            self.empty(file)
        omitted = piece.omitted or self._policy.omissions.covers(found.root[0], piece.facts)
        db.execute(
            "UPDATE files SET signature = ?, generation = ?, offset = ?, modified = ?, omitted = ?, stale = 0,"
            " error = '', failures = 0, retry = 0 WHERE id = ?",
            (
                signature(stamp) * piece.last,
                piece.generation,
                piece.checkpoint.offset,
                stamp.mtime // 10**9,
                omitted,
                file,
            ),
        )
        if omitted:
            self.empty(file)
            return True
        db.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?)", (file, msgspec.msgpack.encode(piece.checkpoint)))
        self.describe(file, found.root[0], piece.facts, name)
        self._drop_blocks(file, max([piece.checkpoint.position.blocks, *(block.seq + 1 for block, _ in piece.blocks)]))
        for block, derived in piece.blocks:
            self.put(file, block, derived)
        self._put_captions(file, piece)
        self.written.add(file)
        return True

    def file(self, path: bytes, root: Root) -> int:
        self.db.execute(
            "INSERT OR IGNORE INTO files (path, home, source) VALUES (?, ?, ?)", (path, os.fsencode(root[1]), root[0])
        )
        return int(self.db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()[0])

    def describe(self, file: int, source: str, facts: Facts, name: str) -> None:
        """Record what a file says about itself, and put it in its session."""
        db, sid = self.db, facts.session or facts.agent
        db.execute("INSERT OR IGNORE INTO sessions (source, sid) VALUES (?, ?)", (source, sid))
        session = db.execute("SELECT id FROM sessions WHERE sid = ? AND source = ?", (sid, source)).fetchone()[0]
        old, born, shared, blanked = db.execute(
            "SELECT session, born, shared, blanked FROM files WHERE id = ?", (file,)
        ).fetchone()
        stored = msgspec.msgpack.encode(facts)
        db.execute(
            "UPDATE files SET session = ?, agent = ?, born = ?, facts = ?, name = ? WHERE id = ?",
            (session, facts.agent, facts.born, untitled(stored) if blanked else stored, name * (not blanked), file),
        )
        self._sessions.update(filter(None, (old, session)))
        if shared and (old, born) != (session, facts.born):
            self._unsettled |= forks.relatives(db, file)

    def put(self, file: int, block: StoredBlock, derived: Derived | None) -> None:
        """Store a new or changed block. Without `derived`, or if it is a copy, it is indexed at the end."""
        db = self.db
        row = db.execute("SELECT id, skip, lead FROM blocks WHERE file = ? AND seq = ?", (file, block.seq)).fetchone()
        if row and row[2] != block.lead:  # it held a queued prompt for the time being
            self._drop_blocks(file, block.seq, block.seq + 1)
            row = None
        if block.lead in self._policy.traces:
            messages = unpack(block.payload)
            if (kept := self._policy.blank(block.lead, block.chain, messages)) != messages:
                block.payload, derived = pack(kept), None
                facts = untitled(db.execute("SELECT facts FROM files WHERE id = ?", (file,)).fetchone()[0])
                db.execute("UPDATE files SET blanked = 1, name = '', facts = ? WHERE id = ?", (facts, file))
        old = self._postings.derived(row[0], row[1]) if row else Derived()
        key = row[0] if row else db.execute(
            "INSERT INTO blocks (file, seq, turn, lead, time, branch) VALUES (?, ?, ?, ?, ?, ?)",
            (file, block.seq, block.turn, block.lead, block.time, block.branch),
        ).lastrowid  # fmt: skip
        assert key is not None
        db.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?)", (key, block.chain, block.cwd, block.payload))
        twins = forks.twins(db, block.lead, file, block.turn)
        if twins or derived is None:
            self._postings.change(file, key, old, Derived(), None)
            self._unsettled.update((file, *twins))
            return
        self._postings.change(file, key, old, derived, 0)
        before = db.execute(
            "SELECT lead, turn FROM blocks WHERE file = ? AND seq = ?", (file, block.seq - 1)
        ).fetchone()
        if not row and before and before[1] != block.turn and forks.twins(db, before[0], file, before[1]):
            self._unsettled.add(file)  # here it parts from its relatives, which may change who came first

    def rename(self, file: int, name: str) -> None:
        self.db.execute("UPDATE files SET name = ? WHERE id = ?", (name, file))
        self.touch(file)
        self.written.add(file)

    def touch(self, file: int) -> None:
        """Have the file's session summed up again."""
        self._sessions.update(
            row[0] for row in self.db.execute("SELECT session FROM files WHERE id = ? AND session", (file,))
        )

    def reindex(self, file: int) -> None:
        """Index a file's stored blocks, without reading the file."""
        self._unsettled.add(file)
        self.touch(file)

    def empty(self, file: int) -> None:
        """Remove all that was read from a file."""
        db = self.db
        self.touch(file)
        self._drop_blocks(file, 0)
        self._touch_captioned([row[0] for row in db.execute("SELECT key FROM captions WHERE file = ?", (file,))])
        for table in ("checkpoints", "anchors", "captions"):
            db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
        db.execute(
            "UPDATE files SET session = NULL, agent = '', name = '', inherits = '', shared = 0, blanked = 0,"
            " withheld = 0, turn_base = 0, facts = x'80' WHERE id = ?",
            (file,),
        )

    def remove(self, file: int) -> None:
        self._before_loss(file)
        self.empty(file)
        self.db.execute("DELETE FROM files WHERE id = ?", (file,))
        self.written.discard(file)

    def finish(self) -> None:
        for file in forks.settle(self.db, self._postings, self._unsettled):
            self.touch(file)
        self._postings.flush()
        for session in self._sessions:
            sessions.sum_up(self.db, session)
        if self._sessions:
            set_setting(self.db, "updated", int(time.time() * 1000))
        self._sessions, self._unsettled = set(), set()

    def _drop_blocks(self, file: int, start: int, end: int = 1 << 62) -> None:
        db = self.db
        rows = db.execute(
            "SELECT id, skip, lead, turn FROM blocks WHERE file = ? AND seq >= ? AND seq < ?", (file, start, end)
        )
        for block, skip, lead, turn in rows.fetchall():
            self._postings.change(file, block, self._postings.derived(block, skip), Derived(), None)
            db.execute("DELETE FROM blocks WHERE id = ?", (block,))
            db.execute("DELETE FROM contents WHERE block = ?", (block,))
            self._unsettled |= forks.twins(db, lead, file, turn)

    def _put_captions(self, file: int, piece: Slice) -> None:
        captions = [(key, file, title) for key, title in piece.captions if key not in self._policy.anchors]
        self.db.executemany("INSERT OR REPLACE INTO anchors VALUES (?, ?, ?)", [(file, *a) for a in piece.anchors])
        self.db.executemany("INSERT OR REPLACE INTO captions VALUES (?, ?, ?)", captions)
        self._touch_captioned([caption[0] for caption in captions])
        if len(captions) < len(piece.captions):
            self.db.execute("UPDATE files SET withheld = 1 WHERE id = ?", (file,))

    def _touch_captioned(self, keys: list[int]) -> None:
        for key in keys:
            for (file,) in self.db.execute("SELECT file FROM anchors WHERE key = ?", (key,)).fetchall():
                self.touch(file)
