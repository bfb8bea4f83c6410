"""The named reads of sessions and blocks. Each projection has its own reads, which take a snapshot too."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar, cast

import msgspec

from agent_history_core.index import meta
from agent_history_core.index.blocks import blanked, unpack
from agent_history_core.index.checkouts import Checkouts
from agent_history_core.index.narrowing import narrowed
from agent_history_core.index.selection import AMONG, PLACED_BLOCKS, REF_COLUMNS, BlockRef, Selection, as_list
from agent_history_core.index.store import backfill, folders
from agent_history_core.sources.events import Message
from agent_history_core.system import clock
from agent_history_core.system.deadline import NEVER, Deadline

_LAST_CHARACTER = "\U0010ffff"
_MOST_NAMESAKES = 5
Value = TypeVar("Value")


class SessionRow(NamedTuple):
    """A session as it was last summed up."""

    id: int
    source: str
    sid: str
    title: str
    project: str
    branch: str
    started: int
    updated: int
    archived: int
    live: int
    messages: int
    turns: int
    subagents: int
    forked_from: str


class Named(NamedTuple):
    """A session or a subagent run, and the id that names it."""

    session: int
    agent: str
    name: str


class Extent(NamedTuple):
    """How much a snapshot holds, and whether all of that is indexed."""

    identity: str
    live_transcripts: int
    archived_transcripts: int
    is_being_derived: bool


_SESSION_COLUMNS = ", ".join(SessionRow._fields)


def _latest_true_time() -> str:
    """Over rows of `PLACED_BLOCKS`, the latest time that is not in the future."""
    horizon = int(clock.horizon() * 1000)
    return f"max(CASE WHEN ended <= {horizon} THEN ended WHEN started <= {horizon} THEN started END)"


def _true_update() -> str:
    """What a listed session is sorted by. One that a wrong clock dated ahead would otherwise stay the latest."""
    of_its_blocks = f"SELECT {_latest_true_time()} FROM {PLACED_BLOCKS} WHERE session = listed.id AND messages"
    return f"CASE WHEN updated <= {int(clock.horizon() * 1000)} THEN updated ELSE ({of_its_blocks}) END"


def _checkouts(snapshot: "Snapshot") -> Checkouts:
    return folders.checkouts(snapshot.db)


class Snapshot:
    """One consistent state of the index. Only code in `index/` uses its connection."""

    def __init__(self, db: sqlite3.Connection, deadline: Deadline = NEVER) -> None:
        self.db = db
        self._deadline = deadline
        self._kept: dict[object, object] = {}

    def kept(self, read: Callable[["Snapshot"], Value]) -> Value:
        """What a function gives for this snapshot, worked out once. It must not refer to the snapshot."""
        if read not in self._kept:
            self._kept[read] = read(self)
        return cast(Value, self._kept[read])

    def identity(self) -> str:
        return str(meta.setting(self.db, meta.IDENTITY))

    def extent(self) -> Extent:
        # By their paths, which have an index. The semicolon is the character after the colon.
        archived = "path > CAST('archive:' AS BLOB) AND path < CAST('archive;' AS BLOB)"
        query = f"SELECT (SELECT count(*) FROM files), (SELECT count(*) FROM files WHERE {archived})"
        every, kept = self.db.execute(query).fetchone()
        is_being_derived = bool(meta.setting(self.db, meta.UNINDEXED) or backfill.is_owed(self.db))
        return Extent(self.identity(), every - kept, kept, is_being_derived)

    # Blocks. Those that hold no message of their own are left out, except from the counts and the bare ids.

    def _refs(self, condition: str, *values: int | str) -> list[BlockRef]:
        query = f"SELECT {REF_COLUMNS} FROM {PLACED_BLOCKS} WHERE messages AND {condition}"
        return list(map(BlockRef._make, self.db.execute(query, values)))

    def blocks(self, ids: Iterable[int]) -> list[BlockRef]:
        return self._refs(f"id {AMONG}", as_list(ids))

    def selected_blocks(self, selection: Selection) -> list[BlockRef]:
        condition, values = narrowed(selection)
        return self._refs(condition, *values)

    def blocks_of_turn(self, file: int, turn: int) -> list[BlockRef]:
        return sorted(self._refs("file = ? AND turn = ?", file, turn), key=lambda ref: ref.seq)

    def blocks_of_run(self, session: int, agent: str) -> list[BlockRef]:
        """Of one subagent run, or with no agent of the session's own transcripts."""
        return self._refs("session = ? AND agent = ?", session, agent)

    def turn_starts(self, session: int, agent: str) -> dict[int, int]:
        """When each turn of a run began, in the order of their numbers."""
        query = (
            f"SELECT turn + turn_base AS number, min(started) FROM {PLACED_BLOCKS}"
            " WHERE messages AND session = ? AND agent = ? GROUP BY number ORDER BY number"
        )
        return dict(self.db.execute(query, (session, agent)))

    def blocks_of_turns(self, session: int, agent: str, first: int, last: int) -> list[BlockRef]:
        """Like `blocks_of_run`, for some of its turns."""
        return self._refs("session = ? AND agent = ? AND turn + turn_base BETWEEN ? AND ?", session, agent, first, last)

    def first_blocks_of_subagents(self, session: int) -> list[BlockRef]:
        """One for each of their transcripts."""
        first = "SELECT id FROM blocks WHERE file = run.id AND messages ORDER BY seq LIMIT 1"
        return self._refs(f"id IN (SELECT ({first}) FROM files AS run WHERE session = ? AND agent != '')", session)

    def blocks_after(self, ref: BlockRef, limit: int) -> list[BlockRef]:
        return self._refs("file = ? AND seq > ? ORDER BY seq LIMIT ?", ref.file, ref.seq, limit)

    def own_block_at(self, session: int, time: int) -> BlockRef | None:
        """In a session's own transcripts, the last block that had begun by then, or else the first."""
        nearest_before = "ORDER BY started > ?, abs(started - ?), seq DESC LIMIT 1"
        return next(iter(self._refs(f"session = ? AND agent = '' {nearest_before}", session, time, time)), None)

    def selected_block_ids(self, selection: Selection) -> set[int]:
        condition, values = narrowed(selection)
        query = f"SELECT json_group_array(id) FROM {PLACED_BLOCKS} WHERE {condition}"
        return msgspec.json.decode(self.db.execute(query, values).fetchone()[0], type=set[int])

    def latest_block_ids(self, ids: Iterable[int], limit: int) -> set[int]:
        query = f"SELECT id FROM blocks WHERE id {AMONG} ORDER BY started DESC, turn_key, seq LIMIT ?"
        return {block for (block,) in self.db.execute(query, (as_list(ids), limit))}

    def latest_time(self, selection: Selection) -> int:
        """Of those that are not in the future."""
        condition, values = narrowed(selection)
        table = "blocks" if selection.is_everything else PLACED_BLOCKS
        query = f"SELECT {_latest_true_time()} FROM {table} WHERE {condition}"
        return self.db.execute(query, values).fetchone()[0] or 0

    def block_count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM blocks").fetchone()[0])

    def messages(self, block: int) -> list[Message]:
        """All of a block's messages, in their stored places. Those credited elsewhere are blank."""
        self._deadline.check()  # a query's own long loops all come by here
        query = "SELECT inherited_mask, payload FROM blocks JOIN contents ON block = id WHERE id = ?"
        mask, payload = self.db.execute(query, (block,)).fetchone()
        return blanked(unpack(payload), mask)

    # Sessions

    def session(self, key: int) -> SessionRow:
        return SessionRow._make(
            self.db.execute(f"SELECT {_SESSION_COLUMNS} FROM sessions WHERE id = ?", (key,)).fetchone()
        )

    def session_of(self, file: int) -> int:
        return int(self.db.execute("SELECT session FROM files WHERE id = ?", (file,)).fetchone()[0])

    def latest_sessions(self, selection: Selection, limit: int, offset: int) -> tuple[list[SessionRow], int]:
        """A page of the sessions that have a message in the selection, and how many there are in all.

        A run that an agent began for itself is no session of the person's.
        """
        if selection.parts_sessions or selection.session is not None:
            condition, values = narrowed(selection)
            condition = f"id IN (SELECT session FROM {PLACED_BLOCKS} WHERE messages AND {condition})"
        else:
            condition, values = selection.condition("listed")
        chosen = f"FROM sessions AS listed WHERE messages AND (turns OR NOT machine_run) AND {condition}"
        total = self.db.execute(f"SELECT count(*) {chosen}", values).fetchone()[0]
        order = f"{_true_update()} DESC, updated DESC, sid, source"
        page = f"SELECT {_SESSION_COLUMNS} {chosen} ORDER BY {order} LIMIT ? OFFSET ?"
        return list(map(SessionRow._make, self.db.execute(page, (*values, limit, offset)))), total

    def sessions_beginning(self, prefix: str) -> list[Named]:
        """The first few whose id begins so."""
        query = "SELECT id, '', sid FROM sessions WHERE sid >= ? AND sid < ? ORDER BY sid LIMIT ?"
        return list(map(Named._make, self.db.execute(query, (prefix, prefix + _LAST_CHARACTER, _MOST_NAMESAKES))))

    def subagent_runs_beginning(self, prefix: str) -> list[Named]:
        query = (
            "SELECT DISTINCT session, agent, agent FROM files WHERE agent >= ? AND agent < ? AND messages"
            " ORDER BY agent LIMIT ?"
        )
        return list(map(Named._make, self.db.execute(query, (prefix, prefix + _LAST_CHARACTER, _MOST_NAMESAKES))))

    def subagent_runs(self, session: int) -> list[str]:
        query = "SELECT DISTINCT agent FROM files WHERE session = ? AND agent != '' AND messages ORDER BY born, agent"
        return [agent for (agent,) in self.db.execute(query, (session,))]

    def live_transcript(self, session: int) -> str | None:
        """The path of the session's own transcript, if it still has one."""
        query = "SELECT min(path) FROM files WHERE session = ? AND agent = '' AND NOT archived"
        path = self.db.execute(query, (session,)).fetchone()[0]
        return os.fsdecode(path) if path else None

    def project_folders(self) -> list[str]:
        """Those in which the sessions began, or went on."""
        return folders.of_work(self.db)

    def folders_on_a_branch(self) -> list[str]:
        """Those in which a session began that saw a git branch. Outside a repository, an agent may record `HEAD`."""
        query = "SELECT DISTINCT project FROM sessions WHERE branch NOT IN ('', 'HEAD')"
        return [folder for (folder,) in self.db.execute(query)]

    def checkouts(self) -> Checkouts:
        return self.kept(_checkouts)

    def folders_of_blocks(self, ids: Iterable[int]) -> list[str]:
        """Of those that took place outside their session's first folder, in the order of time."""
        query = f"SELECT folder FROM blocks WHERE id {AMONG} AND folder != '' ORDER BY started, seq"
        return [folder for (folder,) in self.db.execute(query, (as_list(ids),))]

    def lineage(self) -> list[tuple[int, str, str]]:
        """Each session's key and id, and the id of the session that it was forked from."""
        return self.db.execute("SELECT id, sid, forked_from FROM sessions").fetchall()

    def last_turn(self, name: str) -> tuple[int, int] | None:
        """The transcript and the turn at which a live session or subagent run now stands."""
        last: tuple[int, int] | None = self.db.execute(
            "SELECT id, (SELECT max(turn) FROM blocks WHERE file = files.id) FROM files WHERE NOT archived"
            " AND (agent = :name OR (agent = '' AND session IN (SELECT id FROM sessions WHERE sid = :name)))"
            " ORDER BY born DESC LIMIT 1",
            {"name": name},
        ).fetchone()
        return last

    def has_written_since(self, sources: list[str], time: float) -> bool:
        query = f"SELECT 1 FROM files WHERE source {AMONG} AND messages AND modified > ? AND modified <= ?"
        return self.db.execute(query, (as_list(sources), time, clock.horizon())).fetchone() is not None
