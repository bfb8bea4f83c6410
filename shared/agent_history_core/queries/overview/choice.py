"""Choosing the few sessions, files and errors that show best how a project's work hangs together."""

from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

MOST_SESSIONS, MOST_FILES, MOST_ERRORS, MOST_LINKS = 8, 8, 6, 30
_ERROR_WORTH = 3  # in files. Sessions seldom share an error, so it would otherwise be crowded out
_SESSION_WORTH = 3  # in files too. With less, a few sessions that share everything would take all the links

Links = dict[str, set[int]]  # for each file or error its sessions, the most telling first


class Columns(NamedTuple):
    """A graph, with each column in its order."""

    files: Links
    sessions: list[int]
    errors: Links


def chosen(files: Links, sessions: list[int], errors: Links) -> Columns:
    """Given the sessions with the latest first. Fewer of them may leave links for more files and errors."""
    ranked = _best_connected(files, sessions, errors)
    graphs = [_graph_of(files, ranked[:size], errors) for size in range(len(ranked), 0, -1)]
    return max(graphs, key=_worth, default=Columns({}, [], {}))


def _best_connected(files: Links, sessions: list[int], errors: Links) -> list[int]:
    """Each next one shares the most with those before it. A file or an error counts less each time that it is drawn."""
    nodes = [(1, linked) for linked in files.values()] + [(_ERROR_WORTH, linked) for linked in errors.values()]
    left = [session for session in sessions if any(session in linked for _, linked in nodes)]
    taken: list[int] = []
    while left and len(taken) < MOST_SESSIONS:
        gains: Counter[int] = Counter()
        for worth, linked in nodes:
            gains.update(dict.fromkeys(linked, worth * _gain(len(linked), len(linked.intersection(taken)))))
        taken.append(max(left, key=gains.__getitem__))
        left.remove(taken[-1])
    return taken


def _gain(sessions: int, drawn: int) -> int:
    """Of one more link to a node. The second is worth the most, since it makes a connection."""
    if drawn:
        return 60 // drawn
    return 15 if sessions > 1 else 1


def _graph_of(files: Links, sessions: list[int], errors: Links) -> Columns:
    """Errors and files are taken by turns while the links last, and first those that connect sessions."""
    graph = Columns({}, [], {})
    of_errors = [(graph.errors, *node) for node in _among(errors, sessions)[:MOST_ERRORS]]
    of_files = [(graph.files, *node) for node in _among(files, sessions)[:MOST_FILES]]
    by_turns = [offer for pair in zip_longest(of_errors, of_files) for offer in pair if offer]
    links = 0
    for column, name, linked in sorted(by_turns, key=lambda offer: len(offer[2]) == 1):
        if links + len(linked) <= MOST_LINKS:
            column[name] = linked
            links += len(linked)
    drawn = set().union(*graph.files.values(), *graph.errors.values())
    return graph._replace(sessions=[session for session in sessions if session in drawn])


def _among(nodes: Links, sessions: list[int]) -> list[tuple[str, set[int]]]:
    """The nodes with their links to some sessions. Those with several lead; the rest are spread over the sessions."""
    connecting, lone = [], []
    lone_of: Counter[int] = Counter()
    for name, everywhere in nodes.items():
        linked = everywhere.intersection(sessions)
        if len(linked) > 1:
            connecting.append((name, linked))
        elif linked:
            lone_of.update(linked)
            lone.append((lone_of[min(linked)], name, linked))
    return connecting + [(name, linked) for _, name, linked in sorted(lone, key=lambda node: node[0])]


def _worth(graph: Columns) -> int:
    """A file or an error counts twice if it connects sessions."""
    nodes = [*graph.files.values(), *graph.errors.values()]
    return _SESSION_WORTH * len(graph.sessions) + sum(min(len(linked), 2) for linked in nodes)
