"""Finding sequences of commands that recur across independent sessions."""

import math
from collections import defaultdict
from typing import NamedTuple

MINIMUM_SESSIONS = 3
_GAP = 3  # a workflow's next step comes within this many steps
_LONGEST = 7  # steps in a workflow
_SEEDS = 150  # pairs of steps that are grown
_KEPT_SHARE = 0.5  # of its sessions that a workflow must keep when it grows by a step
_FORWARDS, _BACKWARDS = 1, -1


class Run(NamedTuple):
    """One stretch of a session's steps."""

    family: int  # a session together with its forks
    names: list[str]


Match = tuple[int, tuple[int, ...]]  # a run, and the places of the workflow's steps in it


class Workflow(NamedTuple):
    """A sequence of steps that recurs, and where it was found."""

    names: tuple[str, ...]
    matches: list[Match]
    families: int
    cohesion: float  # of the sessions that use its rarest step, the share that follow all of it

    @property
    def confidence(self) -> float:
        """From 0 to 1. It rises with the number of sessions, the cohesion and the number of steps."""
        by_sessions = math.sqrt(1 - 1 / math.sqrt(self.families))
        by_cohesion = 0.5 + 0.5 * self.cohesion
        by_length = 1 - 0.5 / len(self.names)
        return by_sessions * by_cohesion * by_length


class _Candidate(NamedTuple):
    """A sequence of steps that may still grow."""

    names: tuple[str, ...]
    matches: list[Match]
    families: int


def mine(runs: list[Run]) -> list[Workflow]:
    """Grow the commonest pairs of steps in both directions. The work is linear in the steps."""
    families_by_step: dict[str, set[int]] = defaultdict(set)
    matches_by_step: dict[str, list[Match]] = defaultdict(list)
    for run_number, run in enumerate(runs):
        for place, name in enumerate(run.names):
            families_by_step[name].add(run.family)
            matches_by_step[name].append((run_number, (place,)))

    pairs = []
    for name, matches in matches_by_step.items():
        if len(families_by_step[name]) >= MINIMUM_SESSIONS:
            pairs += _extensions(runs, (name,), matches, (_FORWARDS,))

    workflows = []
    seen: set[tuple[str, ...]] = set()
    for seed in sorted(pairs, key=_commonest_first)[:_SEEDS]:
        if grown := _grow(runs, seed, seen):
            rarest_step = min(len(families_by_step[name]) for name in grown.names)
            cohesion = grown.families / rarest_step
            workflows.append(Workflow(grown.names, grown.matches, grown.families, cohesion))
    return sorted(workflows, key=lambda workflow: (-round(workflow.confidence, 9), workflow.names))


def _commonest_first(candidate: _Candidate) -> tuple[int, tuple[str, ...]]:
    return -candidate.families, candidate.names


def _grow(runs: list[Run], seed: _Candidate, seen: set[tuple[str, ...]]) -> _Candidate | None:
    """Add steps while enough sessions follow. None if that leads to a sequence in `seen`, which this adds to."""
    current = seed
    while current.names not in seen:
        seen.add(current.names)
        if len(current.names) >= _LONGEST:
            return current
        longer = _extensions(runs, current.names, current.matches, (_FORWARDS, _BACKWARDS))
        best = min(longer, key=_commonest_first, default=None)
        needed = max(_KEPT_SHARE * current.families, _KEPT_SHARE**2 * seed.families)
        if best is None or best.families < needed:
            return current
        current = best
    return None


def _extensions(
    runs: list[Run], names: tuple[str, ...], matches: list[Match], directions: tuple[int, ...]
) -> list[_Candidate]:
    """The sequences that are one step longer, and that enough sessions follow."""
    # For each direction and added step, one match for each stretch: a run, a first place and a last place.
    options: dict[tuple[int, str], dict[tuple[int, int, int], Match]] = defaultdict(dict)
    for run_number, places in matches:
        steps = runs[run_number].names
        for direction in directions:
            edge = places[-1] if direction == _FORWARDS else places[0]
            for distance in range(1, _GAP + 1):
                place = edge + direction * distance
                if 0 <= place < len(steps) and steps[place] not in names:
                    grown = (*places, place) if direction == _FORWARDS else (place, *places)
                    stretch = (run_number, grown[0], grown[-1])
                    options[direction, steps[place]].setdefault(stretch, (run_number, grown))
    candidates = []
    for (direction, name), by_stretch in options.items():
        if len(by_stretch) < MINIMUM_SESSIONS:
            continue
        families = len({runs[run_number].family for run_number, _ in by_stretch.values()})
        if families >= MINIMUM_SESSIONS:
            longer_names = (*names, name) if direction == _FORWARDS else (name, *names)
            candidates.append(_Candidate(longer_names, list(by_stretch.values()), families))
    return candidates
