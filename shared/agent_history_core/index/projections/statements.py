"""The person's sentences that are rules for later work, or would be if other sessions repeated them."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from agent_history_core.extract.standing_types import Role, Statement
from agent_history_core.index.narrowing import narrowed
from agent_history_core.index.projections.base import TableProjection
from agent_history_core.index.projections.content import BlockContent
from agent_history_core.index.selection import PLACED_BLOCKS, REF_COLUMNS, BlockRef, Selection
from agent_history_core.sources.events import Kind, Message

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot

_PER_MESSAGE = 12


class StatementRow(NamedTuple):
    """A statement, and where it was made."""

    statement: Statement
    prompt_chars: int
    time: int
    project: str  # the folder in which the session began
    cwd: str  # the one in which it worked by then
    ref: BlockRef


class Statements(TableProjection):
    """Owns `statements`."""

    name = "statements"
    version = 3
    tables = ("statements",)
    schema = """
CREATE TABLE statements (
    block INT, position INT, number INT, quote TEXT NOT NULL, weight INT NOT NULL, practices TEXT NOT NULL,
    wanted TEXT NOT NULL, rejected TEXT NOT NULL, role INT NOT NULL, prompt_chars INT NOT NULL, time INT NOT NULL,
    PRIMARY KEY (block, position, number)
) WITHOUT ROWID;
"""

    @staticmethod
    def derive(block: BlockContent) -> list[tuple[int | str, ...]]:
        return [
            (found.position, number, *_columns(statement), len(found.message.text), found.message.time)
            for found in block.messages
            if found.message.kind in (Kind.PROMPT, Kind.REMARK) and not block.in_subagent
            for number, statement in enumerate(_made_in(found.message))
        ]


PROJECTION = Statements


def _made_in(message: Message) -> Iterator[Statement]:
    from agent_history_core.extract.standing import statements  # its cues are slow to compile, and queries need none

    return islice(statements(message.text, is_remark=message.kind is Kind.REMARK), _PER_MESSAGE)


def _columns(statement: Statement) -> tuple[str, int, str, str, str, int]:
    quote, weight, practices, wanted, rejected, role = statement
    return quote, weight, ",".join(practices), " ".join(sorted(wanted)), " ".join(sorted(rejected)), int(role)


def _statement(quote: str, weight: int, practices: str, wanted: str, rejected: str, role: int) -> Statement:
    names = tuple(filter(None, practices.split(",")))
    return Statement(quote, weight, names, frozenset(wanted.split()), frozenset(rejected.split()), Role(role))


def latest(snapshot: "Snapshot", selection: Selection, limit: int) -> list[StatementRow]:
    """Those of sessions that a person led, the latest first."""
    condition, values = narrowed(selection)
    rows = snapshot.db.execute(
        "SELECT quote, weight, practices, wanted, rejected, role, prompt_chars, statements.time, project,"
        f" coalesce(nullif(folder, ''), project), {REF_COLUMNS}"
        f" FROM statements JOIN {PLACED_BLOCKS} ON place.id = block"
        f" WHERE {condition} AND session NOT IN (SELECT id FROM sessions WHERE machine_run)"
        " ORDER BY statements.time DESC, sid, source, born DESC, seq DESC, position DESC, number DESC LIMIT ?",
        [*values, limit],
    )
    return [StatementRow(_statement(*row[:6]), row[6], row[7], row[8], row[9], BlockRef(*row[10:])) for row in rows]


def sessions_in(snapshot: "Snapshot", selection: Selection) -> list[int]:
    """Those that have any."""
    condition, values = narrowed(selection)
    query = f"SELECT DISTINCT session FROM statements JOIN {PLACED_BLOCKS} ON place.id = block WHERE {condition}"
    return [session for (session,) in snapshot.db.execute(query, values)]
