"""Finding sequences of commands that recur across independent sessions."""

import math
from collections import defaultdict
from typing import NamedTuple

MINIMUM_SESSIONS = 3
_GAP = 3  # a workflow's next step comes within this many steps
_LONGEST = 7
_SEEDS = 150
_KEPT_SHARE = 0.5  # of its sessions that a workflow must keep when it grows by a step


class Run(NamedTuple):
    """One stretch of a session's steps."""

    family: int  # a session together with its forks
    names: list[str]


Match = tuple[int, tuple[int, ...]]  # a run, and the places of the workflow's steps in it


class Workflow(NamedTuple):
    names: tuple[str, ...]
    matches: list[Match]
    families: int
    cohesion: float  # of the sessions that use its rarest step, the share that follow all of it

    @property
    def confidence(self) -> float:
        return math.sqrt(1 - 1 / math.sqrt(self.families)) * (0.5 + 0.5 * self.cohesion) * (1 - 0.5 / len(self.names))


def mine(runs: list[Run]) -> list[Workflow]:
    """Grow the commonest pairs of steps in both directions. The work is linear in the steps."""
    users: dict[str, set[int]] = defaultdict(set)
    singles: dict[str, list[Match]] = defaultdict(list)
    for number, run in enumerate(runs):
        for place, name in enumerate(run.names):
            users[name].add(run.family)
            singles[name].append((number, (place,)))
    pairs = [
        (count, names, matches)
        for name, matches in singles.items()
        if len(users[name]) >= MINIMUM_SESSIONS
        for count, names, matches in _extensions(runs, (name,), matches, (1,))
    ]
    found: dict[tuple[str, ...], Workflow] = {}
    seen: set[tuple[str, ...]] = set()
    for count, names, matches in sorted(pairs, key=lambda pair: (-pair[0], pair[1]))[:_SEEDS]:
        first = count
        while names not in seen:
            seen.add(names)
            longer = _extensions(runs, names, matches, (1, -1)) if len(names) < _LONGEST else []
            best = min(longer, key=lambda option: (-option[0], option[1]), default=None)
            if best and best[0] >= max(_KEPT_SHARE * count, _KEPT_SHARE**2 * first):
                count, names, matches = best
            else:
                found[names] = Workflow(names, matches, count, count / min(len(users[name]) for name in names))
    return sorted(found.values(), key=lambda workflow: (-round(workflow.confidence, 9), workflow.names))


def _extensions(
    runs: list[Run], names: tuple[str, ...], matches: list[Match], directions: tuple[int, ...]
) -> list[tuple[int, tuple[str, ...], list[Match]]]:
    options: dict[tuple[int, str], dict[tuple[int, int, int], Match]] = defaultdict(dict)
    for number, places in matches:
        steps = runs[number].names
        for direction in directions:
            edge = places[-1] if direction > 0 else places[0]
            for place in range(edge + direction, edge + direction * (_GAP + 1), direction):
                if 0 <= place < len(steps) and steps[place] not in names:
                    grown = (*places, place) if direction > 0 else (place, *places)
                    options[direction, steps[place]].setdefault((number, grown[0], grown[-1]), (number, grown))
    found = []
    for (direction, name), kept in options.items():
        if len(kept) >= MINIMUM_SESSIONS and (count := len({runs[key[0]].family for key in kept})) >= MINIMUM_SESSIONS:
            found.append((count, (*names, name) if direction > 0 else (name, *names), list(kept.values())))
    return found
