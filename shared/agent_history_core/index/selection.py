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
        ended, blocks.messages, blocks.branch, born, project, blocks.folder, sessions.source,
        CASE WHEN agent = '' AND turn + turn_base + turn_shift = turns THEN sessions.branch END AS final_branch
    FROM blocks JOIN files ON files.id = file JOIN sessions ON sessions.id = session
) AS place"""
REF_COLUMNS = ", ".join(f"place.{name}" for name in BlockRef._fields)
AMONG = "IN (SELECT value FROM json_each(?))"  # takes `as_list`, so that a list of any length is one parameter

# A turn belongs to each branch that it was on. The last one also belongs to the session's latest branch, which an
# agent may have recorded after the last message, and which is all that an older archive knows of a switch.
_ON_BRANCH = """(? IN ({0}.branch, {0}.final_branch) OR ({0}.file, {0}.turn) IN (
    SELECT file, turn FROM switches CROSS JOIN blocks ON blocks.id = block WHERE ? IN (switches.branch, blocks.branch)
))"""
_SESSIONS_AT = f"SELECT session FROM blocks JOIN files ON files.id = file WHERE folder != '' AND folder {AMONG}"


def as_list(values: Iterable[int | str]) -> str:
    return msgspec.json.encode(list(values)).decode()


class Selection(NamedTuple):
    """A part of the history. Each field that is not None narrows it."""

    folders: list[str] | None = None  # the session began in one of these, or the block took place there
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
            "source = ?": self.source,
            "ended >= ?": self.since,
            "started <= ?": self.until,
            "session = ?": self.session,
        }
        wanted = {f"{table}.{test}": value for test, value in tests.items() if value is not None}
        conditions, values = list(wanted), list(wanted.values())
        if self.folders is not None:
            went_on_there = f"place.folder {AMONG}" if table == "place" else f"{table}.id IN ({_SESSIONS_AT})"
            conditions.append(f"({table}.project {AMONG} OR {went_on_there})")
            values += [as_list(self.folders), as_list(filter(None, self.folders))]
        if self.branch is not None:
            conditions.append(_ON_BRANCH.format(table))
            values += [self.branch, self.branch]
        return " AND ".join(conditions) or "1", values
