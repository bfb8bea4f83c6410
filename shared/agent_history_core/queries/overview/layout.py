"""Ordering the graph's columns so that few links cross: each node moves to the mean height of its neighbours."""

from itertools import combinations
from statistics import fmean

from agent_history_core.queries.overview.choice import Columns, Links

_PASSES = 4


def untangled(graph: Columns) -> Columns:
    """The best order that any pass reaches, from the sessions' order and from each rotation of it."""
    tried = [graph]
    for start in range(len(graph.sessions)):
        sessions = graph.sessions[start:] + graph.sessions[:start]
        for _ in range(_PASSES):
            tried.append(Columns(_beside(graph.files, sessions), sessions, _beside(graph.errors, sessions)))
            sessions = _between(tried[-1])
    return min(tried, key=crossings)


def crossings(graph: Columns) -> int:
    height = {session: place for place, session in enumerate(graph.sessions)}
    return sum(
        height[of_upper] > height[of_lower]
        for column in (graph.files, graph.errors)
        for upper, lower in combinations(column.values(), 2)
        for of_upper in upper
        for of_lower in lower
    )


def _beside(column: Links, sessions: list[int]) -> Links:
    return dict(sorted(column.items(), key=lambda node: fmean([sessions.index(session) for session in node[1]])))


def _between(graph: Columns) -> list[int]:
    """The sessions by their neighbours on both sides. Heights go from 0 to 1, since the columns differ in length."""
    heights: dict[int, list[float]] = {session: [] for session in graph.sessions}
    for column in (graph.files, graph.errors):
        for place, linked in enumerate(column.values()):
            for session in linked:
                heights[session].append((place + 0.5) / len(column))
    return sorted(heights, key=lambda session: fmean(heights[session]))
