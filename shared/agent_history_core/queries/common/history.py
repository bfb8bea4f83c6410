"""Reading sessions, turns and messages back from the index, and describing them as results do."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agent_history_core.errors import HistoryError, UsageError
from agent_history_core.extract.go_aheads import is_go_ahead
from agent_history_core.extract.text import gist
from agent_history_core.index.projections import switches
from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store.snapshot import SessionRow, Snapshot
from agent_history_core.index.store.withdrawn import TurnInFile, withdrawn_turns
from agent_history_core.queries.common.cursor import Cursor
from agent_history_core.queries.common.times import iso
from agent_history_core.sources import SOURCES, SPECS
from agent_history_core.sources.events import Kind, Message

_SAFE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,199}")
_TURNS_BACK = 6
_HIDDEN = (Kind.BLANK, Kind.LOOKUP)
_CACHED_BLOCKS = 64
_CLOSING_BLOCKS = 3


def session_fields(session: SessionRow) -> dict[str, Any]:
    """The fields of a `Session`."""
    return {
        "session_id": session.sid,
        "source": session.source,
        "title": session.title,
        "project": session.project,
        "branch": session.branch,
        "started": iso(session.started),
        "updated": iso(session.updated),
        "archived": bool(session.archived),
    }


def listed_fields(session: SessionRow) -> dict[str, Any]:
    """The fields of a `Listed`."""
    counts = {"messages": session.messages, "turn_count": session.turns, "subagents": session.subagents}
    return {**session_fields(session), **counts, "forked_from": session.forked_from or None}


class History:
    """One request's view of a snapshot. It keeps what it has read, so that each block is unpacked once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._messages: dict[int, list[Message]] = {}
        self._refs: dict[int, BlockRef] = {}
        self._turns: dict[tuple[int, int], list[BlockRef]] = {}
        self._sessions: dict[int, SessionRow] = {}
        self._withdrawn: dict[int, set[TurnInFile]] = {}  # by session

    def refs(self, blocks: Iterable[int]) -> dict[int, BlockRef]:
        """In the order of their ids. Those that hold no message of their own are left out."""
        known, wanted = self._refs, sorted(set(blocks))
        if unread := [block for block in wanted if block not in known]:
            known.update((ref.id, ref) for ref in self.snapshot.blocks(unread))
        return {block: known[block] for block in wanted if block in known}

    def session(self, key: int) -> SessionRow:
        if key not in self._sessions:
            self._sessions[key] = self.snapshot.session(key)
        return self._sessions[key]

    def find(self, given: str) -> tuple[SessionRow, str]:
        """The session, and perhaps the subagent run, that an id or a unique prefix names."""
        prefix = given.strip()
        if not prefix:
            raise UsageError("the session id is empty")
        found = self.snapshot.sessions_beginning(prefix)
        found = found or self.snapshot.subagent_runs_beginning(prefix.removeprefix("agent-"))
        exact = [named for named in found if named.name == prefix]
        if not found:
            raise HistoryError(f"no session has the id {prefix[:80]!r}; search or list to find one")
        if len(found) > 1 and not exact:
            raise HistoryError(
                f"{prefix[:80]!r} is ambiguous: it begins {', '.join(named.name for named in found[:4])}"
            )
        named = (exact or found)[0]
        return self.session(named.session), named.agent

    def messages(self, block: int) -> list[Message]:
        """All of a block's messages, in their stored places. Those credited elsewhere are blank."""
        if block not in self._messages:
            if len(self._messages) >= _CACHED_BLOCKS:
                self._messages.clear()
            self._messages[block] = self.snapshot.messages(block)
        return self._messages[block]

    def shown(self, blocks: Iterable[BlockRef]) -> Iterator[Message]:
        return (message for ref in blocks for message in self.messages(ref.id) if message.kind not in _HIDDEN)

    def turn(self, file: int, turn: int) -> list[BlockRef]:
        if (file, turn) not in self._turns:
            self._turns[file, turn] = self.snapshot.blocks_of_turn(file, turn)
        return self._turns[file, turn]

    def messages_before(self, ref: BlockRef, position: int) -> list[Message]:
        """Those of a block's turn that precede one of its messages."""
        earlier = [block for block in self.turn(ref.file, ref.turn) if block.seq < ref.seq]
        return [*self.shown(earlier), *self.messages(ref.id)[:position]]

    def parent(self, ref: BlockRef) -> BlockRef | None:
        """The block in the session's own transcript: for a subagent's, the last that began before it."""
        return self.snapshot.own_block_at(ref.session, ref.started) if ref.agent else ref

    def is_withdrawn(self, ref: BlockRef) -> bool:
        """Whether the person took back a block's turn. A subagent's work goes with its parent's turn."""
        withdrawn = self._withdrawn_in(ref.session)
        own = self.parent(ref) if withdrawn else None
        return own is not None and (own.file, own.turn) in withdrawn

    def turns_up_to(self, ref: BlockRef) -> list[int]:
        """The turns of its transcript that led to a block's turn, and that turn. Withdrawn ones led to no other."""
        withdrawn = self._withdrawn_in(ref.session)
        left_out = set() if (ref.file, ref.turn) in withdrawn else withdrawn
        return [turn for turn in range(1, ref.turn + 1) if (ref.file, turn) not in left_out]

    def _withdrawn_in(self, session: int) -> set[TurnInFile]:
        if session not in self._withdrawn:
            self._withdrawn[session] = withdrawn_turns(self.snapshot, session)
        return self._withdrawn[session]

    def resume(self, session: SessionRow) -> str | None:
        """An id is a transcript's word, so only a plain one goes into a command."""
        if not session.live or session.source not in SPECS or not _SAFE_ID.fullmatch(session.sid):
            return None
        return SOURCES[session.source].resume_command(session.sid, self.snapshot.live_transcript(session.id) or "")

    def place(self, ref: BlockRef, time: int = 0) -> dict[str, Any]:
        """The fields of a `Place`. Its branch is the one on which the turn ended."""
        session, parent = self.session(ref.session), self.parent(ref)
        last_block = (self.turn(ref.file, ref.turn) or [ref])[-1]
        return {
            **session_fields(session),
            "branch": switches.branch_after(self.snapshot, last_block.id) or session.branch,
            "turn": parent.session_turn if parent else 1,
            "time": iso(time or ref.started),
            "agent_id": ref.agent or None,
            "resume": None if ref.archived else self.resume(session),
            "withdrawn": self.is_withdrawn(ref),
        }

    def moment(self, ref: BlockRef, position: int, time: int) -> dict[str, Any]:
        """The fields of a `Moment`."""
        cursor = Cursor.at(ref, position, self.messages(ref.id)[position], is_output=False, offset=0)
        return {**self.place(ref, time), "cursor": str(cursor)}

    def request(self, ref: BlockRef, limit: int) -> str:
        """What the person asked for in a block's turn. A go-ahead follows the last prompt that said more."""
        ref = self.parent(ref) or ref
        go_ahead = ""
        for prompt in self._prompts_back_from(ref):
            if is_go_ahead(prompt):
                go_ahead = go_ahead or gist(prompt, limit // 3)
            elif go_ahead:
                return f"{gist(prompt, limit - len(go_ahead) - 10)} (then: {go_ahead})"
            else:
                return gist(prompt, limit)
        title = self.session(ref.session).title
        if go_ahead and ref.turn > _TURNS_BACK:
            return f"{title} (then: {go_ahead})"
        return go_ahead or title

    def _prompts_back_from(self, ref: BlockRef) -> Iterator[str]:
        for turn in reversed(self.turns_up_to(ref)[-_TURNS_BACK:]):
            first = next(self.shown(self.turn(ref.file, turn)[:1]), None)
            if first and first.kind in (Kind.PROMPT, Kind.REMARK):
                yield first.text

    def final_answer(self, blocks: list[BlockRef]) -> str:
        """The agent's last word in a turn."""
        for ref in reversed(blocks[-_CLOSING_BLOCKS:]):
            for message in reversed(self.messages(ref.id)):
                if message.kind is Kind.ANSWER:
                    return message.text
        return ""
