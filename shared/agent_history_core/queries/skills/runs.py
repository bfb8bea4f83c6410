"""Where one run of a workflow begins and ends. The person may have broken into it with a remark or a question."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from agent_history_core.queries.common.caching import method_cache
from agent_history_core.queries.skills.request_words import names_file
from agent_history_core.queries.skills.step_keys import EDIT, is_chore, is_edit
from agent_history_core.queries.skills.tasks import Task
from agent_history_core.queries.skills.turns import Turn

_REACH = 3  # in tasks, to each side
_TASKS_AT_HAND = 500
_NEARLY_ALL = 0.75
_SMALL_TASK = 4  # in telling steps. A larger one is work of its own


class Run(NamedTuple):
    """The neighbouring tasks in which a workflow was carried out once."""

    tasks: list[Task]
    keys: set[str]

    @property
    def telling(self) -> set[str]:
        return set().union(*(task.telling for task in self.tasks))

    @property
    def turns(self) -> list[Turn]:
        return [turn for task in self.tasks for turn in task.turns]

    @property
    def request(self) -> str:
        return self.tasks[0].request

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(self.tasks[0].terms)


def sessions_with(tasks: Iterable[Task], features: Callable[[Task], Iterable[str]]) -> Counter[str]:
    """In how many independent sessions each feature occurs."""
    by_family: dict[str, set[str]] = defaultdict(set)
    for task in tasks:
        by_family[task.family].update(features(task))
    return Counter(chain.from_iterable(by_family.values()))


class _Surroundings(NamedTuple):
    """The tasks beside one, the nearest first."""

    before: list[Task]
    after: list[Task]
    small_steps: set[str]  # the telling steps of the small ones among them, and its own if it is small


class RunFinder:
    """Knows what lies beside each task. A task is in many groups, so that is kept at hand."""

    def __init__(self, tasks: list[Task]) -> None:
        self._after = {task.before: task for task in tasks if task.before}
        self._keys_of = lru_cache(_TASKS_AT_HAND)(lambda task: task.keys)
        self._around = method_cache(self._surroundings, _TASKS_AT_HAND)
        self._steps_of = method_cache(self._steps, _TASKS_AT_HAND)

    def runs_of(self, group: frozenset[Task]) -> list[Run]:
        """The fullest run of each independent session, so that a long one does not outvote the rest. Latest first."""
        usual = self._usual_steps(group)
        fullest: dict[str, Run] = {}
        for task in sorted(group, key=lambda task: task.order, reverse=True):
            run = self._widened(task, usual)
            if task.family not in fullest or _fit(run, usual) > _fit(fullest[task.family], usual):
                fullest[task.family] = run
        return sorted(fullest.values(), key=lambda run: run.tasks[0].order, reverse=True)

    def _usual_steps(self, group: frozenset[Task]) -> set[str]:
        """Those in half of the tasks, and the telling ones that a small task beside nearly all of them took."""
        sessions = len({task.family for task in group})
        within = sessions_with(group, self._keys_of)
        beside = sessions_with(group, lambda task: self._around(task).small_steps)
        usual = {key for key, count in within.items() if count >= sessions / 2}
        return usual | {key for key, count in beside.items() if count >= sessions * _NEARLY_ALL}

    def _surroundings(self, task: Task) -> _Surroundings:
        before, after = _neighbours(task, lambda near: near.before), _neighbours(task, self._after.get)
        small = (near.telling for near in (task, *before, *after) if len(near.telling) <= _SMALL_TASK)
        return _Surroundings(before, after, set().union(*small))

    def _steps(self, task: Task) -> set[str]:
        return {key for key in self._keys_of(task) if not is_chore(key)}

    def _widened(self, task: Task, usual: set[str]) -> Run:
        """With the tasks beside it that supply usual steps which it lacks, as far as no other work lies between."""
        tasks, taken, around = [task], self._keys_of(task), self._around(task)
        for neighbours in (around.before, around.after):
            passed: list[Task] = []
            for near in neighbours:
                passed.append(near)
                steps = self._steps_of(near)
                shared = steps & usual
                if not shared <= taken and 2 * len(shared) >= len(steps):
                    tasks = [*reversed(passed), *tasks] if neighbours is around.before else [*tasks, *passed]
                    taken, passed = taken | self._keys_of(near), []
                elif any(key not in usual and not _is_a_named_edit(key, near) for key in near.telling):
                    break
        return Run(tasks, taken.union(*map(self._keys_of, tasks)) if len(tasks) > 1 else taken)


def _neighbours(task: Task, next_to: Callable[[Task], Task | None]) -> list[Task]:
    found = [task]
    while len(found) <= _REACH and (near := next_to(found[-1])):
        found.append(near)
    return found[1:]


def _fit(run: Run, usual: set[str]) -> tuple[int, int]:
    shared = len(run.keys & usual)
    return shared, shared - len(run.keys)


def _is_a_named_edit(key: str, task: Task) -> bool:
    """To ask for one more file is to correct the run, and no other work."""
    return is_edit(key) and names_file(task.request, key.removeprefix(EDIT))
