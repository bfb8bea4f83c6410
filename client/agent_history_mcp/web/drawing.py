"""The lines between the graph's columns. The style sheet spaces each column's nodes evenly, so their places follow."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_history_core.queries.common.types import Session
from agent_history_core.queries.overview.types import GraphError, GraphFile

_PLACE = re.compile(r"(?:\[\S{1,30}\] )?\S{1,200}\.\w{1,6}(?::\d+(?::\d+)?|\(\d+,\d+\)): (?=\S.{9})")


class Line(NamedTuple):
    """A link from a file or an error to a session. Heights are in hundredths of the column."""

    node: int
    session: int
    node_height: float
    session_height: float


def lines(nodes: Sequence[GraphFile | GraphError], sessions: list[Session]) -> list[Line]:
    rows = {session.session_id: row for row, session in enumerate(sessions)}
    return [
        Line(row, rows[linked], _height(row, len(nodes)), _height(rows[linked], len(sessions)))
        for row, node in enumerate(nodes)
        for linked in node.session_ids
    ]


def _height(row: int, rows: int) -> float:
    return round(100 * (row + 0.5) / rows, 2)


def without_its_place(error: str) -> str:
    """A node has little room, and the path with which many errors begin would take all of it."""
    place = _PLACE.match(error)
    return f"…{error[place.end() :]}" if place else error
