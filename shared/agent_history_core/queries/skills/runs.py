"""Where one run of a workflow begins and ends. The person may have broken into it with a remark or a question."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from agent_history_core.queries.skills.request_words import names_file
from agent_history_core.queries.skills.step_keys import EDIT, is_chore, is_edit, is_telling
from agent_history_core.queries.skills.tasks import Task, Turn

_REACH = 3  # in tasks, to each side
_NEARLY_ALL = 0.75
_SMALL_TASK = 4  # in telling steps. A larger one is work of its own


class Run(NamedTuple):
    """The neighbouring tasks in which a workflow was carried out once."""

    tasks: list[Task]

    @property
    def keys(self) -> set[str]:
        return {key for task in self.tasks for key in task.keys}

    @property
    def turns(self) -> list[Turn]:
        return [turn for task in self.tasks for turn in task.turns]

    @property
    def request(self) -> str:
        return self.tasks[0].request

    @property
    def terms(self) -> frozenset[str]:
        return self.tasks[0].terms


def runs_of(group: frozenset[Task]) -> list[Run]:
    """The fullest run of each independent session, so that a long one does not outvote the rest. The latest first."""
    usual = _usual_steps(group)
    fullest: dict[str, Run] = {}
    for task in sorted(group, key=lambda task: task.order, reverse=True):
        run = _widened(task, usual)
        if task.family not in fullest or _fit(run, usual) > _fit(fullest[task.family], usual):
            fullest[task.family] = run
    return sorted(fullest.values(), key=lambda run: run.tasks[0].order, reverse=True)


def _fit(run: Run, usual: set[str]) -> tuple[int, int]:
    return len(run.keys & usual), -len(run.keys - usual)


def _usual_steps(group: frozenset[Task]) -> set[str]:
    """Those in half of the tasks, and the telling ones that a small task beside nearly all of them took."""
    sessions = len({task.family for task in group})
    within = _by_sessions((task.family, key) for task in group for key in task.keys)
    beside = _by_sessions(
        (task.family, key)
        for task in group
        for near in (task, *_neighbours(task, backwards=True), *_neighbours(task, backwards=False))
        if sum(map(is_telling, near.keys)) <= _SMALL_TASK
        for key in filter(is_telling, near.keys)
    )
    usual = {key for key, count in within.items() if count >= sessions / 2}
    return usual | {key for key, count in beside.items() if count >= sessions * _NEARLY_ALL}


def _by_sessions(uses: Iterable[tuple[str, str]]) -> Counter[str]:
    return Counter(key for _, key in set(uses))


def _neighbours(task: Task, backwards: bool) -> list[Task]:
    found = [task]
    while len(found) <= _REACH and (near := found[-1].before if backwards else found[-1].after):
        found.append(near)
    return found[1:]


def _is_a_named_edit(key: str, task: Task) -> bool:
    """To ask for one more file is to correct the run, and no other work."""
    return is_edit(key) and names_file(task.request, key.removeprefix(EDIT))


def _widened(task: Task, usual: set[str]) -> Run:
    """With the tasks beside it that supply usual steps which it lacks, as far as no other work lies between."""
    tasks, taken = [task], set(task.keys)
    for backwards in (True, False):
        passed: list[Task] = []
        for near in _neighbours(task, backwards):
            passed.append(near)
            steps = {key for key in near.keys if not is_chore(key)}
            missing = (steps & usual) - taken
            if missing and 2 * len(steps & usual) >= len(steps):
                tasks = [*reversed(passed), *tasks] if backwards else [*tasks, *passed]
                taken |= near.keys
                passed = []
            elif any(is_telling(key) and not _is_a_named_edit(key, near) for key in steps - usual):
                break
    return Run(tasks)
