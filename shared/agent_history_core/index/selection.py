"""Blocks together with their transcript and session, and the filters that choose among them."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec


class BlockRef(NamedTuple):
    """Where a block stands: in its transcript, and in its session."""

    id: int
    file: int
    seq: int
    turn: int  # in its transcript
    started: int
    only_consulted: int  # it called this product and changed nothing
    session: int
    agent: str  # the subagent run; empty in the session's own transcript
    turn_base: int  # added to `turn`, gives the turn's number in the session
    archived: int
    sid: str

    @property
    def session_turn(self) -> int:
        """The turn's number as callers see it."""
        return self.turn + self.turn_base

    @property
    def order(self) -> tuple[int, str, int, int]:
        """An order within a session that does not depend on when anything was indexed."""
        return (self.started, self.agent, self.turn + self.turn_base, self.seq)


# A whole SELECT, to be used as a table. SQLite flattens it into the query around it.
PLACED_BLOCKS = """(
    SELECT blocks.id, file, seq, turn, blocks.started, only_consulted, session, agent,
        turn_base + turn_shift AS turn_base, files.archived, sid,
        ended, blocks.messages, blocks.branch, born, project, sessions.source
    FROM blocks JOIN files ON files.id = file JOIN sessions ON sessions.id = session
) AS place"""
REF_COLUMNS = ", ".join(f"place.{name}" for name in BlockRef._fields)
AMONG = "IN (SELECT value FROM json_each(?))"  # takes `as_list`, so that a list of any length is one parameter


def as_list(values: Iterable[int | str]) -> str:
    return msgspec.json.encode(list(values)).decode()


class Selection(NamedTuple):
    """A part of the history. Each field that is not None narrows it."""

    folders: list[str] | None = None  # the session's project is one of these
    source: str | None = None
    branch: str | None = None
    since: int | None = None
    until: int | None = None
    session: int | None = None

    @property
    def is_everything(self) -> bool:
        return all(value is None for value in self)

    @property
    def parts_sessions(self) -> bool:
        """Whether it can hold some of a session's turns and not others."""
        return any(value is not None for value in (self.branch, self.since, self.until))

    def condition(self, table: str = "place") -> tuple[str, list[int | str]]:
        """Its test of a row of `PLACED_BLOCKS`, and the values for that. If it parts no sessions, it fits those too."""
        tests = {
            f"project {AMONG}": None if self.folders is None else as_list(self.folders),
            "source = ?": self.source,
            "branch = ?": self.branch,
            "ended >= ?": self.since,
            "started <= ?": self.until,
            "session = ?": self.session,
        }
        wanted = {f"{table}.{test}": value for test, value in tests.items() if value is not None}
        return " AND ".join(wanted) or "1", list(wanted.values())
