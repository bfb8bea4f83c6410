"""Whether the aligned steps are the substance of the work, so that writing them down is of use."""

import re
import statistics

from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.actions import ANY_EDIT, Action
from agent_history_core.queries.skills.alignment import Column
from agent_history_core.queries.skills.types import SkillStep

_PROCEDURE = 3  # so many steps that bring something about are one, whatever else was done
_LEAST_SHARE = 0.5  # of a run's actions
_LONGEST_CURE = 4  # in actions
_PLACEHOLDER = re.compile(r"<[\w :]{1,40}>")
_NAMELESS = re.compile(r"<(?:name|text|value|options)(?: \d+)?>")


def is_substantial(runs: list[list[Action]], columns: list[Column], steps: list[SkillStep]) -> bool:
    remedies = [_remedies(actions) for actions in runs]
    usual = [
        (column, step)
        for column, step in zip(columns, steps, strict=True)
        if 2 * sum(place not in remedies[run] for run, place in column.places.items()) > len(runs)
        and not (step.read or step.to_do_list)
    ]
    telling = [(column, step) for column, step in usual if step_keys.is_telling(column.key) and column.key != ANY_EDIT]
    own = [(column, step) for column, step in telling if not _is_vague(step)]
    if 2 * len(own) <= len(telling) or (len(own) < 2 and len(usual) < _PROCEDURE):
        return False
    acting = sum(not _seems_to_see(runs, column) for column, _ in own)
    if acting >= _PROCEDURE:
        return True
    if not acting and any(column.key == ANY_EDIT for column in columns):
        return False  # it fetches what is to be done, and the doing differs each time
    known = [column for column, _ in usual if column.key != ANY_EDIT]
    shares = (_share(actions, run, known, counts_looks=not acting) for run, actions in enumerate(runs))
    return statistics.median(shares) >= _LEAST_SHARE


def _is_vague(step: SkillStep) -> bool:
    """Whether half of a command is placeholders, and not all of them have a name that says something."""
    words = _PLACEHOLDER.sub("\0", step.command).split()
    return words.count("\0") >= max(2, len(words) / 2) and bool(_NAMELESS.search(step.command))


def _seems_to_see(runs: list[list[Action]], column: Column) -> bool:
    """By its words too, since the key of an unknown program ends at its first subcommand."""
    uses = column.uses(runs).values()
    seeing = sum(use.looks or step_keys.only_inspects(" ".join(use.step.words[:3])) for use in uses if use.step)
    is_a_client = step_keys.is_client(column.key)
    return step_keys.only_inspects(column.key) or (not is_a_client and 2 * seeing > len(uses))


def _share(actions: list[Action], run: int, columns: list[Column], counts_looks: bool) -> float:
    """Of all that a run did, the share that is a step. To do a step again counts neither way."""
    counted = {place for place, action in enumerate(actions) if counts_looks or not action.looks}
    steps = counted & {column.places[run] for column in columns if run in column.places}
    others = counted.difference(*(column.tries.get(run, ()) for column in columns))
    return len(steps) / (len(steps) + len(others) or 1)


def _remedies(actions: list[Action]) -> set[int]:
    """The places of what was only done to get past a failure. That is a pitfall's cure, and no workflow."""
    found: set[int] = set()
    for place, failure in enumerate(actions):
        following = actions[place + 1 : place + 2 + _LONGEST_CURE] if failure.failed else []
        retries = [number for number, action in enumerate(following) if _is_retry(action, failure)]
        retry = min(retries, key=lambda number: following[number].words != failure.words, default=0)
        found.update(range(place + 1, place + 1 + retry))
    return found


def _is_retry(action: Action, failure: Action) -> bool:
    ours, theirs = (set(re.findall(r"\w+", " ".join(one.words))) for one in (action, failure))
    if action.keys[0] == failure.keys[0] and (ours <= theirs or theirs <= ours):
        return not action.failed
    return not action.failed and bool(theirs) and theirs <= ours
