"""The switches of git branch inside blocks. A block's own row has only the branch on which it began."""

from typing import TYPE_CHECKING

from agent_history_core.index.projections.base import TableProjection
from agent_history_core.index.projections.content import BlockContent

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot


class Switches(TableProjection):
    """Owns `switches`, which a `Selection` with a branch reads too."""

    name = "switches"
    version = 1
    tables = ("switches",)
    schema = """
CREATE TABLE switches (block INT, number INT, branch TEXT NOT NULL, PRIMARY KEY (block, number)) WITHOUT ROWID;
"""

    @staticmethod
    def derive(block: BlockContent) -> list[tuple[int, str]]:
        return list(enumerate(block.switches))


PROJECTION = Switches


def branch_after(snapshot: "Snapshot", block: int) -> str:
    """The branch that was checked out at a block's end; empty if the transcript had shown none by then."""
    last_switch = "SELECT branch FROM switches WHERE block = blocks.id ORDER BY number DESC LIMIT 1"
    query = f"SELECT coalesce(({last_switch}), branch) FROM blocks WHERE id = ?"
    return str(snapshot.db.execute(query, (block,)).fetchone()[0])
