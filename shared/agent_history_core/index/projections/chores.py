"""The runs that tested, linted, formatted, built or started a project, and how each ended."""

from typing import TYPE_CHECKING, Any, NamedTuple

from agent_history_core.index.narrowing import narrowed
from agent_history_core.index.projections.base import TableProjection
from agent_history_core.index.projections.content import BlockContent
from agent_history_core.index.selection import PLACED_BLOCKS, Selection
from agent_history_core.sources.events import is_written_command

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot


class ChoreRow(NamedTuple):
    """A session's runs of one command that ended in one way."""

    session: int
    project: str  # the folder in which the session began
    cwd: str  # the one in which it worked by then
    folder: str  # from there, or in full
    purpose: str
    tool: str
    reach: int
    command: str
    ending: int
    time: int  # of the latest


class Chores(TableProjection):
    """Owns `chores`. Of a block's like runs, it keeps the last."""

    name = "chores"
    version = 3
    tables = ("chores",)
    schema = """
CREATE TABLE chores (
    block INT, folder TEXT, command TEXT, ending INT,
    purpose TEXT NOT NULL, tool TEXT NOT NULL, reach INT NOT NULL, time INT NOT NULL,
    PRIMARY KEY (block, folder, command, ending)
) WITHOUT ROWID;
"""

    @staticmethod
    def derive(block: BlockContent) -> list[tuple[str, str, int, str, str, int, int]]:
        from agent_history_core.extract.chore_runs import chore_runs  # slow to import, and queries do without it

        last = {
            (folder, command, int(ending)): (chore.purpose, chore.tool, int(chore.reach), found.message.time)
            for found in block.messages
            if is_written_command(found.message)
            for chore, command, folder, ending in chore_runs(found.message, block.cwd)
        }
        return [(*run, *details) for run, details in last.items()]


PROJECTION = Chores


def latest(snapshot: "Snapshot", selection: Selection, limit: int) -> list[ChoreRow]:
    """The latest first."""
    condition, values = narrowed(selection)
    rows = snapshot.db.execute(
        "SELECT session, project, coalesce(nullif(place.folder, ''), project) AS cwd, chores.folder,"
        " purpose, tool, reach, command, ending, max(chores.time) AS last"
        f" FROM chores JOIN {PLACED_BLOCKS} ON place.id = block WHERE {condition}"
        " GROUP BY session, cwd, chores.folder, command, ending"
        " ORDER BY last DESC, sid, source, cwd, chores.folder, command, ending LIMIT ?",
        [*values, limit],
    )
    shared: dict[object, Any] = {}  # rows are kept between requests, and equal values then take their room once
    once = shared.setdefault
    return [ChoreRow._make(map(once, row, row)) for row in rows]
