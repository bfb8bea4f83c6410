"""Groups of tasks that may be runs of one workflow: they share steps, or a step and a word of the request."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse

from agent_history_core.queries.skills.runs import sessions_with
from agent_history_core.queries.skills.step_keys import is_edit
from agent_history_core.queries.skills.tasks import MINIMUM_SESSIONS, Task

Group = frozenset[Task]
_MOST_KEYS = 12  # of one task's commands, and of its edits, the rarest so many are paired
_ENOUGH_OF_THE_STEPS = 0.6  # a task that took this share of a workflow's distinctive steps is a run of it
_BEYOND_CHANCE = 0.2  # a pair marks a group if this share of the tasks with its rarer half have both


def sessions_of(tasks: Iterable[Task]) -> int:
    return len({task.family for task in tasks})


class Catalogue:
    """The tasks, by their telling steps and by the words of their requests."""

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = tasks
        self.taking = _by_feature((task, task.telling) for task in tasks)
        self.tasks_asking = Counter(chain.from_iterable(task.terms for task in tasks))
        self.sessions_taking = {key: sessions_of(taking) for key, taking in self.taking.items()}

    def groups(self) -> set[Group]:
        paired = set(self._sharing_a_pair())
        return {self._completed(group) for group in paired if sessions_of(group) >= MINIMUM_SESSIONS}

    def _sharing_a_pair(self) -> Iterator[Group]:
        """Tasks that share a distinctive command, two telling steps, or one and a word of the request."""
        rarest = {task: self._rarest_steps(task) for task in self.tasks if task.telling}
        for key, tasks in _by_feature(rarest.items()).items():
            if len(tasks) < MINIMUM_SESSIONS:
                continue
            taking = len(self.taking[key])
            for term, both in _by_feature((task, task.terms) for task in tasks).items():
                if _is_beyond_chance(len(both), taking, self.tasks_asking[term]):
                    yield frozenset(both)
            for other, both in _by_feature((task, rarest[task]) for task in tasks if not is_edit(key)).items():
                if _is_beyond_chance(len(both), taking, len(self.taking[other])):
                    yield frozenset(both)

    def _rarest_steps(self, task: Task) -> list[str]:
        """Of those that recur."""
        keys = [key for key in task.telling if self.sessions_taking[key] >= MINIMUM_SESSIONS]
        if len(keys) <= _MOST_KEYS:
            return keys
        keys.sort(key=lambda key: (self.sessions_taking[key], key))
        return list(filterfalse(is_edit, keys))[:_MOST_KEYS] + list(filter(is_edit, keys))[:_MOST_KEYS]

    def _completed(self, group: Group) -> Group:
        """Where several steps mark the work, all the tasks that took enough of them, however they were asked for."""
        half = sessions_of(group) / 2
        marks = {key for key, sessions in sessions_with(group, lambda task: task.telling).items() if sessions > half}
        commands = list(filterfalse(is_edit, marks))
        if len(commands) < 2:
            return group
        needed = max(2.0, _ENOUGH_OF_THE_STEPS * len(marks))
        taking = set().union(*(self.taking[key] for key in commands))
        others = {task for task in taking if len(marks.intersection(task.telling)) >= needed}
        return frozenset(others | {task for task in group if len(marks.intersection(task.telling)) >= 2})


def _is_beyond_chance(with_both: int, with_one: int, with_other: int) -> bool:
    return with_both >= MINIMUM_SESSIONS and with_both >= _BEYOND_CHANCE * min(with_one, with_other)


def _by_feature(tasks: Iterable[tuple[Task, Iterable[str]]]) -> dict[str, list[Task]]:
    found = defaultdict(list)
    for task, features in tasks:
        for feature in features:
            found[feature].append(task)
    return found
