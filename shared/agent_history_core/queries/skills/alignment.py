"""Aligning the runs of a workflow: which of their actions are the same step, and in which order the steps come."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from agent_history_core.queries.skills import calls, step_keys
from agent_history_core.queries.skills.actions import Action

_OPTIONAL_SHARE = 0.4  # a telling step is shown from this share of the runs; any other needs more than half

Places = dict[int, list[int]]  # by run, the places of some actions in it


class Column(NamedTuple):
    """One step of a workflow."""

    key: str
    places: dict[int, int]  # by run, the place of the action that stands for the step
    tries: Places  # with the failed and the repeated ones

    def uses(self, runs: list[list[Action]]) -> dict[int, Action]:
        """By run, the action that stands for the step."""
        return {run: runs[run][place] for run, place in sorted(self.places.items())}


def align(runs: list[list[Action]], wanted: Collection[str] = ()) -> list[Column]:
    """Every step that most runs took, the telling ones that many did, and the wanted ones, in the best order."""
    by_key = _by_key(runs, wanted)
    steps = [(key, variant) for key in sorted(by_key) for variant in _variants(runs, key, by_key[key])]
    landmarks = [places for key, places in steps if _is_landmark(key) and _is_most(places, runs)]
    columns = [
        Column(key, {run: _standing_for(runs[run], key, tries) for run, tries in part.items()}, part)
        for key, places in steps
        for part in _occasions(runs, key, places, landmarks)
    ]
    columns = [column for column in columns if not _prepares_an_edit(runs, column)]
    return _with_wanted_edits(_ordered(columns), [key for key in wanted if not _is_most(by_key[key], runs)])


def _prepares_an_edit(runs: list[list[Action]], column: Column) -> bool:
    """Whether most runs read a file only to change it, with no word from the person between. That is one step."""

    def prepares(read: Action, later: list[Action]) -> bool:
        edits = (action for action in later if action.keys[0] == step_keys.EDIT + read.reads)
        return any(edit.dialogue.prompts == read.dialogue.prompts for edit in edits)

    reads = {run: use for run, use in column.uses(runs).items() if use.reads and use.looks}
    return 2 * sum(prepares(read, runs[run][column.places[run] :]) for run, read in reads.items()) > len(column.places)


def _with_wanted_edits(columns: list[Column], wanted: list[str]) -> list[Column]:
    """Those that few runs made go after the other edits: where they came in those runs was an afterthought."""
    others = [column for column in columns if column.key not in wanted]
    place = max((number for number, column in enumerate(others, 1) if step_keys.is_edit(column.key)), default=0)
    return (
        [*others[:place], *(column for column in columns if column.key in wanted), *others[place:]]
        if place
        else columns
    )


def _is_most(places: Places, runs: list[list[Action]]) -> bool:
    return 2 * len(places) > len(runs)


def _is_landmark(key: str) -> bool:
    return step_keys.is_telling(key) and not step_keys.only_inspects(key)


def _by_key(runs: list[list[Action]], wanted: Collection[str]) -> dict[str, Places]:
    """An action that too few runs share is tried again under its next, more general key."""
    found: dict[str, Places] = {}
    left = [(run, place) for run, actions in enumerate(runs) for place in range(len(actions))]
    depth = 0
    while left:
        gathered = _gathered((runs[run][place].keys[depth], run, place) for run, place in left)
        shared = {
            key: places
            for key, places in gathered.items()
            if _is_most(places, runs) or key in wanted or (depth == 0 and _is_optional(runs, key, places))
        }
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


def _is_optional(runs: list[list[Action]], key: str, places: Places) -> bool:
    """Whether enough runs took a step that most did not. Everyday work for a further request does not count."""
    firsts = [runs[run][tries[0]] for run, tries in places.items()]
    if all(action.looks for action in firsts) or step_keys.is_chore(key) or _has_namesakes(runs, key):
        return False
    takers = sum(step_keys.is_telling(key) or not action.dialogue.prompts for action in firsts)
    return takers >= max(2, _OPTIONAL_SHARE * len(runs))


def _has_namesakes(runs: list[list[Action]], key: str) -> bool:
    """Whether most runs edited a file of this name, each in a folder of its own."""
    namesake = step_keys.namesake_key(key) if step_keys.is_edit(key) else ""
    return 2 * sum(any(namesake in action.keys for action in actions) for actions in runs) > len(runs)


def _variants(runs: list[list[Action]], key: str, places: Places) -> list[Places]:
    """One command is several steps if most runs gave it each of several sets of arguments, such as two stages."""
    is_a_read = all(runs[run][place].reads and runs[run][place].looks for run in places for place in places[run])
    if step_keys.is_edit(key) or step_keys.is_any_check(key) or key.endswith("help") or is_a_read:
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
    given = " ".join(action.words) if action.statement else calls.arguments_of(action.message)
    return step_keys.without_figures(f"{action.folder} {given}")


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
