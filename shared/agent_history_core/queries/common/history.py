"""Reading sessions, turns and messages back from the index."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from agent_history_core.errors import HistoryError, UsageError
from agent_history_core.extract.text import gist
from agent_history_core.index.blocks import blanked, unpack
from agent_history_core.queries.common.scope import AMONG, BLOCKS, as_list
from agent_history_core.queries.common.times import iso
from agent_history_core.sources import SOURCES
from agent_history_core.sources.events import Kind, Message

_SAFE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,199}")
_TERSE = 28  # a prompt this short, such as "yes, do it", needs the one before it
_TURNS_BACK = 6
_HIDDEN = (Kind.BLANK, Kind.LOOKUP)
_CACHED_BLOCKS = 64


class BlockRef(NamedTuple):
    id: int
    file: int
    seq: int
    turn: int
    started: int
    echo: int
    session: int
    agent: str
    turn_base: int
    archived: int
    sid: str

    @property
    def order(self) -> tuple[int, str, int, int]:
        """An order within a session that does not depend on when anything was indexed."""
        return (self.started, self.agent, self.turn + self.turn_base, self.seq)


class SessionRow(NamedTuple):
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

    def fields(self) -> dict[str, Any]:
        """The fields of `results.Session`."""
        return {
            "session_id": self.sid,
            "source": self.source,
            "title": self.title,
            "project": self.project,
            "branch": self.branch,
            "started": iso(self.started),
            "updated": iso(self.updated),
            "archived": bool(self.archived),
        }

    def listed(self) -> dict[str, Any]:
        """The fields of `results.Listed`."""
        counts = {"messages": self.messages, "turn_count": self.turns, "subagents": self.subagents}
        return {**self.fields(), **counts, "forked_from": self.forked_from or None}

    def resume(self) -> str | None:
        """An id is a file's word, so only a plain one goes into a command."""
        return f"{SOURCES[self.source].resume} {self.sid}" if self.live and _SAFE_ID.fullmatch(self.sid) else None


SESSION_COLUMNS = ", ".join(f"s.{name}" for name in SessionRow._fields)
REF_COLUMNS = "b.id, b.file, b.seq, b.turn, b.started, b.echo, f.session, f.agent, f.turn_base, f.archived, s.sid"
_REFS = f"SELECT {REF_COLUMNS} FROM {BLOCKS} WHERE b.messages AND "


class History:
    """One request's view of the index, which unpacks each block once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._messages: dict[int, list[Message]] = {}
        self._turns: dict[tuple[int, int], list[BlockRef]] = {}
        self._sessions: dict[int, SessionRow] = {}

    def refs(self, blocks: Iterable[int]) -> dict[int, BlockRef]:
        return {ref.id: ref for ref in self.select(f"b.id {AMONG}", as_list(blocks))}

    def select(self, condition: str, *values: int | str) -> list[BlockRef]:
        return list(map(BlockRef._make, self.db.execute(_REFS + condition, values)))

    def session(self, key: int) -> SessionRow:
        if key not in self._sessions:
            row = self.db.execute(f"SELECT {SESSION_COLUMNS} FROM sessions s WHERE id = ?", (key,)).fetchone()
            self._sessions[key] = SessionRow._make(row)
        return self._sessions[key]

    def find(self, given: str) -> tuple[SessionRow, str]:
        """The session, and perhaps the subagent run, that an id or a unique prefix names."""
        prefix = given.strip()
        if not prefix:
            raise UsageError("the session id is empty")
        bounds = (prefix, prefix + "\U0010ffff")
        found = self.db.execute(
            "SELECT id, '', sid FROM sessions WHERE sid >= ? AND sid < ? ORDER BY 3 LIMIT 5", bounds
        ).fetchall()
        if not found:
            agents = "SELECT DISTINCT session, agent, agent FROM files WHERE agent >= ? AND agent < ? AND messages"
            found = self.db.execute(
                agents + " ORDER BY 3 LIMIT 5", [bound.removeprefix("agent-") for bound in bounds]
            ).fetchall()
        found = [row for row in found if row[2] == prefix][:1] or found
        if not found:
            raise HistoryError(f"no session has the id {prefix[:80]!r}; search or list to find one")
        if len(found) > 1:
            raise HistoryError(f"{prefix[:80]!r} is ambiguous: it begins {', '.join(row[2] for row in found[:4])}")
        return self.session(found[0][0]), found[0][1]

    def messages(self, block: int) -> list[Message]:
        """All of a block's messages, in their stored places. Those credited elsewhere are blank."""
        if block not in self._messages:
            query = "SELECT skip, payload FROM blocks JOIN contents ON block = id WHERE id = ?"
            skip, payload = self.db.execute(query, (block,)).fetchone()
            if len(self._messages) >= _CACHED_BLOCKS:
                self._messages.clear()
            self._messages[block] = blanked(unpack(payload), skip)
        return self._messages[block]

    def shown(self, blocks: Iterable[BlockRef]) -> Iterator[Message]:
        return (message for ref in blocks for message in self.messages(ref.id) if message.kind not in _HIDDEN)

    def turn(self, file: int, turn: int) -> list[BlockRef]:
        if (file, turn) not in self._turns:
            self._turns[file, turn] = sorted(
                self.select("b.file = ? AND b.turn = ?", file, turn), key=lambda ref: ref.seq
            )
        return self._turns[file, turn]

    def parent(self, ref: BlockRef) -> BlockRef | None:
        """The block in the session's own transcript: for a subagent's, the last that began before it."""
        if not ref.agent:
            return ref
        condition = "f.session = ? AND f.agent = '' ORDER BY b.started > ?2, abs(b.started - ?2), b.seq DESC LIMIT 1"
        return next(iter(self.select(condition, ref.session, ref.started)), None)

    def place(self, ref: BlockRef, time: int = 0) -> dict[str, Any]:
        """The fields of `results.Place`."""
        session, parent = self.session(ref.session), self.parent(ref)
        return {
            **session.fields(),
            "turn": parent.turn + parent.turn_base if parent else 1,
            "time": iso(time or ref.started),
            "agent_id": ref.agent or None,
            "resume": None if ref.archived else session.resume(),
        }

    def request(self, ref: BlockRef, limit: int) -> str:
        """What the person asked for in a block's turn."""
        ref = self.parent(ref) or ref
        asked = ""
        for turn in range(ref.turn, max(0, ref.turn - _TURNS_BACK), -1):
            first = next(self.shown(self.turn(ref.file, turn)[:1]), None)
            if first and first.kind in (Kind.PROMPT, Kind.REMARK):
                if len(first.text.encode()) >= _TERSE:
                    return (
                        f"{gist(first.text, limit - len(asked) - 10)} (then: {asked})"
                        if asked
                        else gist(first.text, limit)
                    )
                asked = asked or gist(first.text, limit)
        title = self.session(ref.session).title
        return f"{title} (then: {asked})" if asked and ref.turn > _TURNS_BACK else asked or title

    def final_answer(self, blocks: list[BlockRef]) -> str:
        """The agent's last word in a turn."""
        for ref in reversed(blocks[-3:]):
            for message in reversed(self.messages(ref.id)):
                if message.kind is Kind.ANSWER:
                    return message.text
        return ""
