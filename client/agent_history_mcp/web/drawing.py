"""The lines between the graph's columns. The style sheet spaces each column's nodes evenly, so their places follow."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_history_core.queries.common.types import Session
from agent_history_core.queries.overview.types import GraphError, GraphFile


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
