"""The files that were changed through an agent's edit tools."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_history_core.extract import paths
from agent_history_core.index.narrowing import narrowed
from agent_history_core.index.projections.base import TableProjection
from agent_history_core.index.projections.content import BlockContent, changed_a_file
from agent_history_core.index.selection import AMONG, PLACED_BLOCKS, REF_COLUMNS, BlockRef, Selection, as_list

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot

_EVERYTHING = Selection()
_LONGEST_NAME = 1000  # no folder has a longer one, and SQLite refuses a very long pattern
_LIKE_SYNTAX = re.compile(r"[%_\\]")


class EditRow(NamedTuple):
    """One edit that succeeded, and where it stands."""

    time: int
    position: int
    path: str
    action: str
    project: str
    ref: BlockRef


class Edits(TableProjection):
    """Owns `edits`, which is searched by a file's bare name."""

    name = "edits"
    version = 2
    tables = ("edits",)
    schema = """
CREATE TABLE edits (
    block INT, position INT, name TEXT NOT NULL COLLATE NOCASE, path TEXT NOT NULL, action TEXT NOT NULL,
    time INT NOT NULL, PRIMARY KEY (block, position)
) WITHOUT ROWID;
CREATE INDEX edits_by_name ON edits (name);
"""

    @staticmethod
    def derive(block: BlockContent) -> list[tuple[int, str, str, str, int]]:
        rows = []
        for found in block.messages:
            if changed_a_file(edit := found.message):
                path = paths.portable(edit.path)
                rows.append((found.position, path.rpartition("/")[2], path, edit.name, edit.time))
        return rows


PROJECTION = Edits


def _edits(snapshot: "Snapshot", condition: str, values: Sequence[int | str]) -> list[EditRow]:
    rows = snapshot.db.execute(
        f"SELECT time, position, path, action, project, {REF_COLUMNS} FROM edits JOIN {PLACED_BLOCKS}"
        f" ON place.id = block WHERE {condition} ORDER BY time, sid, agent, seq, position",
        values,
    )
    return [EditRow._make((*row[:5], BlockRef._make(row[5:]))) for row in rows]


def of_files_named(snapshot: "Snapshot", name: str, selection: Selection) -> list[EditRow]:
    """In either case, and in the order in which they were made, like every list here."""
    condition, values = selection.condition()
    return _edits(snapshot, f"name = ? AND {condition}", [name, *values])


def in_blocks(snapshot: "Snapshot", blocks: Iterable[int], selection: Selection = _EVERYTHING) -> list[EditRow]:
    condition, values = selection.condition()
    return _edits(snapshot, f"block {AMONG} AND {condition}", [as_list(blocks), *values])


def counted_in(snapshot: "Snapshot", blocks: Iterable[int]) -> list[tuple[int, str, str, int]]:
    """A block, a path and an action, with the number of such edits."""
    query = f"SELECT block, path, action, count(*) FROM edits WHERE block {AMONG} GROUP BY block, path, action"
    return snapshot.db.execute(query, (as_list(blocks),)).fetchall()


def in_folders_named(
    snapshot: "Snapshot", names: Iterable[str], projects: Iterable[str], selection: Selection
) -> list[EditRow]:
    """Those below any folder with one of the names, and all those of some projects."""
    condition, values = narrowed(selection)
    patterns = ["%/" + _LIKE_SYNTAX.sub(r"\\\g<0>", name[:_LONGEST_NAME]) + "/%" for name in names]
    is_below, sought = r"EXISTS (SELECT 1 FROM json_each(?) WHERE edits.path LIKE value ESCAPE '\')", as_list(patterns)
    if len(patterns) == 1:  # the usual case, and several times as fast
        is_below, sought = r"path LIKE ? ESCAPE '\'", patterns[0]
    of_projects = f"SELECT place.id FROM {PLACED_BLOCKS} WHERE project {AMONG}"
    test = f"({is_below} OR +block IN ({of_projects})) AND {condition}"
    return _edits(snapshot, test, [sought, as_list(projects), *values])


def last_in_each_turn(snapshot: "Snapshot", selection: Selection) -> list[EditRow]:
    """One for each path that a turn changed. Where a query has one `max`, SQLite gives the row that holds it."""
    condition, values = narrowed(selection)
    return _edits(snapshot, f"{condition} GROUP BY file, turn, path HAVING max(time) NOT NULL", values)
