"""The calls to this product that have no result yet. One of them may be the call that is asking."""

from typing import TYPE_CHECKING, NamedTuple

from agent_history_core.index.projections.base import TableProjection
from agent_history_core.index.projections.content import BlockContent

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot

_TEXT_CHARS = 2000


class OpenCall(NamedTuple):
    """A call with its arguments, its turn, and when its transcript last changed."""

    call: str
    text: str
    file: int
    turn: int
    modified: int


class OpenCalls(TableProjection):
    """Owns `lookups`."""

    name = "open_calls"
    version = 1
    tables = ("lookups",)
    schema = (
        "CREATE TABLE lookups (block INT, call TEXT, text TEXT NOT NULL, PRIMARY KEY (block, call)) WITHOUT ROWID;\n"
    )

    @staticmethod
    def derive(block: BlockContent) -> list[tuple[str, str]]:
        return list({own.call: own.text[:_TEXT_CHARS] for own in block.own_calls if not own.settled}.items())


PROJECTION = OpenCalls


def has_call(snapshot: "Snapshot", call: str) -> bool:
    return snapshot.db.execute("SELECT 1 FROM lookups WHERE call = ?", (call,)).fetchone() is not None


def in_last_turns(snapshot: "Snapshot", or_call: str) -> list[OpenCall]:
    """The open calls in each transcript's last turn, and the one with this id wherever it is."""
    rows = snapshot.db.execute(
        "SELECT call, text, file, turn, modified FROM lookups CROSS JOIN blocks ON blocks.id = block"
        " CROSS JOIN files ON files.id = file"
        " WHERE turn = (SELECT max(turn) FROM blocks WHERE file = files.id) OR call = ?",
        (or_call,),
    )
    return list(map(OpenCall._make, rows))
