"""The named reads of where and when work took place. They leave out the runs that an agent began for itself."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from agent_history_core.index.narrowing import narrowed
from agent_history_core.index.selection import AMONG, PLACED_BLOCKS, Selection, as_list
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.system import clock

_IS_LISTED = "+session IN (SELECT id FROM sessions WHERE messages AND (turns OR NOT machine_run))"
_IS_OF_AN_OWN_TURN = f"messages AND agent = '' AND NOT place.id {AMONG}"  # takes the blocks that are copies
_TURN = "(file << 32) + turn"  # one number that tells a turn from all others


class Stay(NamedTuple):
    """The work of one session in one folder."""

    session: int
    source: str
    began_in: str
    went_on_in: str  # empty for its work in the first folder
    latest: int  # of the times that are not in the future
    turns: list[int]


def stays(snapshot: Snapshot, selection: Selection, copies: Iterable[int]) -> list[Stay]:
    """Of the sessions that `Snapshot.latest_sessions` counts. The turns are without subagents' and without copies."""
    condition, values = narrowed(selection)
    if selection.parts_sessions:
        condition += " AND messages"
    horizon = int(clock.horizon() * 1000)
    rows = snapshot.db.execute(
        "SELECT session, source, project, folder,"
        " max(CASE WHEN ended <= ? THEN ended WHEN started <= ? THEN started ELSE 0 END),"
        f" json_group_array(DISTINCT {_TURN}) FILTER (WHERE {_IS_OF_AN_OWN_TURN})"
        f" FROM {PLACED_BLOCKS} WHERE {_IS_LISTED} AND {condition} GROUP BY session, folder",
        (horizon, horizon, as_list(copies), *values),
    )
    return [Stay._make((*fields, msgspec.json.decode(turns))) for *fields, turns in rows]


def times_of_turns(snapshot: Snapshot, selection: Selection, copies: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """For each dated block of those turns, in their order: its turn, its start and its end. None is in the future."""
    condition, values = narrowed(selection)
    return snapshot.db.execute(
        f"SELECT {_TURN}, started, ended FROM {PLACED_BLOCKS} WHERE {_IS_LISTED} AND {_IS_OF_AN_OWN_TURN}"
        f" AND started BETWEEN 1 AND ? AND {condition} ORDER BY file, seq",
        (as_list(copies), int(clock.horizon() * 1000), *values),
    )
