"""Aligning the runs of a workflow: which of their actions are the same step, and in which order the steps come."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.actions import Action

_OPTIONAL_SHARE = 0.4  # a telling step is shown from this share of the runs; any other needs more than half

Places = dict[int, list[int]]  # by run, the places of some actions in it


class Column(NamedTuple):
    """One step of a workflow."""

    key: str
    places: dict[int, int]  # by run, the place of the action that stands for the step
    tries: Places  # with the failed and the repeated ones


def align(runs: list[list[Action]]) -> list[Column]:
    """Every step that most runs took, and the telling ones that many did, in the order that fits the most runs."""
    by_key = _by_key(runs)
    steps = [(key, variant) for key in sorted(by_key) for variant in _variants(runs, key, by_key[key])]
    landmarks = [places for key, places in steps if _is_landmark(key) and _is_most(places, runs)]
    columns = [
        Column(key, {run: _standing_for(runs[run], key, tries) for run, tries in part.items()}, part)
        for key, places in steps
        for part in _occasions(runs, key, places, landmarks)
    ]
    return _ordered(columns)


def _is_most(places: Places, runs: list[list[Action]]) -> bool:
    return 2 * len(places) > len(runs)


def _is_landmark(key: str) -> bool:
    return step_keys.is_telling(key) and not step_keys.only_inspects(key)


def _by_key(runs: list[list[Action]]) -> dict[str, Places]:
    """An action that too few runs share is tried again under its next, more general key."""
    found: dict[str, Places] = {}
    left = [(run, place) for run, actions in enumerate(runs) for place in range(len(actions))]
    depth = 0
    while left:
        gathered = _gathered((runs[run][place].keys[depth], run, place) for run, place in left)
        shared = {key: places for key, places in gathered.items() if _is_shown(runs, key, places, depth)}
        found |= shared
        left = [
            (run, place)
            for run, place in left
            if runs[run][place].keys[depth] not in shared and len(runs[run][place].keys) > depth + 1
        ]
        depth += 1
    return found


def _gathered(actions: Iterable[tuple[str, int, int]]) -> dict[str, Places]:
    found: dict[str, Places] = defaultdict(lambda: defaultdict(list))
    for key, run, place in actions:
        found[key][run].append(place)
    return found


def _is_shown(runs: list[list[Action]], key: str, places: Places, depth: int) -> bool:
    if _is_most(places, runs):
        return True
    looks = all(runs[run][tries[0]].looks for run, tries in places.items())
    is_trivial = looks or depth > 0 or step_keys.is_chore(key)
    return not is_trivial and len(places) >= max(2, _OPTIONAL_SHARE * len(runs))


def _variants(runs: list[list[Action]], key: str, places: Places) -> list[Places]:
    """One command is several steps if most runs gave it each of several sets of arguments, such as two stages."""
    if step_keys.is_edit(key) or step_keys.is_any_check(key) or key.endswith("help"):
        return [places]
    forms = _gathered(
        (_form(runs[run][place]), run, place)
        for run, tries in places.items()
        for place in tries
        if not runs[run][place].failed
    )
    usual = [forms[form] for form in sorted(forms) if _is_most(forms[form], runs)]
    if not usual:
        return [places]
    taken = {(run, place) for form in usual for run, tries in form.items() for place in tries}
    rest = _gathered(
        ("", run, place)
        for run, tries in places.items()
        for place in tries
        if (run, place) not in taken and not runs[run][place].failed and any(run in form for form in usual)
    )[""]
    variants = [*usual, rest] if _is_most(rest, runs) else usual
    return variants if len(variants) > 1 else [places]


def _form(action: Action) -> str:
    return step_keys.without_figures(f"{action.folder} {' '.join(action.words)}")


def _occasions(runs: list[list[Action]], key: str, places: Places, landmarks: list[Places]) -> list[Places]:
    """A step is there twice if most runs took it both before and after one landmark, as they do to see a change."""
    for landmark in landmarks if not step_keys.is_edit(key) else ():
        before: Places = {}
        after: Places = {}
        for run, tries in places.items():
            for place in tries if run in landmark and landmark is not places else ():
                (before if place < landmark[run][-1] else after).setdefault(run, []).append(place)
        twice = {run: tries for run, tries in before.items() if run in after and not runs[run][tries[-1]].failed}
        if _is_most(twice, runs):
            return [before, after]
    return [places]


def _standing_for(actions: list[Action], key: str, tries: list[int]) -> int:
    """The first edit or look, since later ones go on with it; but the last command, since earlier ones were tries."""
    passed = [place for place in tries if not actions[place].failed] or tries
    opens_the_work = step_keys.is_edit(key) or step_keys.only_inspects(key) or actions[tries[0]].looks
    return passed[0] if opens_the_work else passed[-1]


def _ordered(columns: list[Column]) -> list[Column]:
    """Each step in turn, the commonest first, goes where the fewest runs disagree."""
    ordered: list[Column] = []
    for column in sorted(columns, key=lambda column: (-len(column.places), sorted(column.places.items()))):
        costs = [0]
        for other in ordered:
            votes = Counter(place < other.places[run] for run, place in column.places.items() if run in other.places)
            costs.append(costs[-1] + votes[True] - votes[False])
        ordered.insert(costs.index(min(costs)), column)
    return ordered
