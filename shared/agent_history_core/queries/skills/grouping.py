"""Grouping tasks into workflows, by like requests and by the distinctive steps that they share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations_with_replacement, product

from agent_history_core.queries.skills.runs import Run, runs_of
from agent_history_core.queries.skills.step_keys import is_call, is_chore, is_distinctive, is_edit, is_telling
from agent_history_core.queries.skills.tasks import MINIMUM_SESSIONS, Task
from agent_history_core.queries.skills.workflows import Workflow, is_routine, is_worth_it

_MOST_KEYS = 12  # of one task's commands, and of its edits, the rarest so many are paired
_ENOUGH_OF_THE_STEPS = 0.6  # a task that took this share of a workflow's distinctive steps is a run of it
_COMMON_TERM = 0.1  # a word in this share of the other requests says nothing about these
_ASKED = "asked: "  # sets a word of a request apart from the keys of steps
_BEYOND_CHANCE = 0.2  # a pair marks a group if this share of the tasks with its rarer half have both
_LEAST_PART = 1 / 3  # of its telling steps. Work that was asked for otherwise, and has fewer, only contains the steps


def find(tasks: list[Task]) -> list[Workflow]:
    """Those that are worth a skill, by the effort that it would save."""
    catalogue = _Catalogue(tasks)
    groups = {catalogue.completed(group) for group in catalogue.groups()}
    candidates = [workflow for group in groups if (workflow := catalogue.workflow(group)) and is_worth_it(workflow)]
    candidates.sort(key=lambda workflow: (-workflow.effort, sorted(task.order for task in workflow.tasks)))
    kept: list[Workflow] = []
    for workflow in candidates:
        if not any(_repeats(workflow, other) for other in kept):
            kept.append(workflow)
    return kept


def _sessions(tasks: Iterable[Task]) -> int:
    return len({task.family for task in tasks})


def _counted(tasks: Iterable[Task], features: Callable[[Task], Iterable[str]]) -> Counter[str]:
    """In how many independent sessions each feature occurs."""
    return Counter(feature for _, feature in {(task.family, feature) for task in tasks for feature in features(task)})


class _Catalogue:
    """The tasks, by their steps and by the words of their requests."""

    def __init__(self, tasks: list[Task]) -> None:
        self._tasks = tasks
        self._sessions_with = _counted(tasks, lambda task: task.keys)
        self._tasks_with = Counter(key for task in tasks for key in task.keys)
        self._tasks_with.update(_ASKED + term for task in tasks for term in task.terms)
        self._taking: dict[str, list[Task]] = defaultdict(list)
        for task in tasks:
            for key in task.keys:
                self._taking[key].append(task)

    def groups(self) -> set[frozenset[Task]]:
        """Tasks that share a distinctive command, two telling steps, or one and a word of the request."""
        sharing: dict[tuple[str, str], list[Task]] = defaultdict(list)
        for task in self._tasks:
            for pair in self._pairs(task):
                sharing[pair].append(task)
        return {
            frozenset(group)
            for (one, other), group in sharing.items()
            if len(group) >= _BEYOND_CHANCE * min(self._tasks_with[one], self._tasks_with[other])
            and _sessions(group) >= MINIMUM_SESSIONS
        }

    def _pairs(self, task: Task) -> Iterator[tuple[str, str]]:
        commands, edits = self._recurring(task, is_distinctive), self._recurring(task, is_edit)
        yield from combinations_with_replacement(commands, 2)
        yield from product(commands, edits)
        yield from product((_ASKED + term for term in task.terms), commands + edits)

    def _recurring(self, task: Task, is_wanted: Callable[[str], bool]) -> list[str]:
        keys = [key for key in task.keys if self._sessions_with[key] >= MINIMUM_SESSIONS and is_wanted(key)]
        return sorted(keys, key=lambda key: (self._sessions_with[key], key))[:_MOST_KEYS]

    def completed(self, group: frozenset[Task]) -> frozenset[Task]:
        """Where several steps mark the work, all the tasks that took enough of them, however they were asked for."""
        half = _sessions(group) / 2
        shared = [key for key, sessions in _counted(group, lambda task: task.keys).items() if sessions > half]
        commands = list(filter(is_distinctive, shared))
        if len(commands) < 2:
            return group
        marks = {*commands, *filter(is_edit, shared)}
        needed = max(2.0, _ENOUGH_OF_THE_STEPS * len(marks))
        others = {task for key in commands for task in self._taking[key] if len(task.keys & marks) >= needed}
        return frozenset(others | {task for task in group if len(task.keys & marks) >= 2})

    def workflow(self, group: frozenset[Task]) -> Workflow | None:
        if _sessions(group) < MINIMUM_SESSIONS:
            return None
        runs = runs_of(group)
        taken = Counter(key for run in runs for key in run.keys)
        most = max(MINIMUM_SESSIONS, len(runs) // 2 + 1)
        keys = frozenset(key for key, count in taken.items() if count >= most and not is_chore(key))
        if not is_routine(runs, keys):
            keys = frozenset(key for key in keys if not is_edit(key))
        tasks = group.union(*(run.tasks for run in runs))
        terms = self._shared_terms(runs, tasks)
        if strays := [task for run in runs if _is_other_work(run, keys, terms) for task in run.tasks]:
            return self.workflow(group.difference(strays))
        if not terms:  # an agent reaches for the same tools in any work
            keys = frozenset(key for key in keys if not is_call(key))
        marks = list(filter(is_distinctive, keys)) or list(filter(is_edit, keys))
        if not marks:
            return None
        cohesion = min(1.0, len(runs) / min(self._sessions_with[key] for key in marks))
        return Workflow(runs, tasks, keys, terms, cohesion)

    def _shared_terms(self, runs: list[Run], tasks: frozenset[Task]) -> frozenset[str]:
        asked = Counter(term for run in runs for term in run.terms)
        inside = Counter(term for task in tasks for term in task.terms)
        usual = max(MINIMUM_SESSIONS, _COMMON_TERM * (len(self._tasks) - len(tasks)))
        return frozenset(
            term
            for term, count in asked.items()
            if count >= max(MINIMUM_SESSIONS, len(runs) / 2) and self._tasks_with[_ASKED + term] - inside[term] <= usual
        )


def _is_other_work(run: Run, keys: frozenset[str], terms: frozenset[str]) -> bool:
    is_asked_otherwise = all(2 * len(terms & task.terms) < len(terms) for task in run.tasks)
    telling = set(filter(is_telling, run.keys))
    return is_asked_otherwise and len(telling & keys) < _LEAST_PART * len(telling)


def _repeats(workflow: Workflow, better: Workflow) -> bool:
    """Whether it is a part or a variant of a better one: it has little evidence of its own, or no step of its own."""
    own_sessions = _sessions(task for run in workflow.runs for task in run.tasks if better.tasks.isdisjoint(run.tasks))
    marks = set(filter(is_telling, workflow.keys))
    return own_sessions < max(MINIMUM_SESSIONS, len(workflow.runs) / 2) or marks <= better.keys
