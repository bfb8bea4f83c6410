"""Grouping tasks into workflows, by like requests and by the distinctive steps that they share."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from agent_history_core.queries.skills import request_words
from agent_history_core.queries.skills.runs import Run, runs_of
from agent_history_core.queries.skills.step_keys import (
    is_call,
    is_chore,
    is_distinctive,
    is_edit,
    is_telling,
    only_inspects,
)
from agent_history_core.queries.skills.tasks import MINIMUM_SESSIONS, Task

_MOST_KEYS = 12  # of one task's commands, and of its edits, the rarest so many are paired
_ENOUGH_OF_THE_STEPS = 0.6  # a task that took this share of a workflow's distinctive steps is a run of it
_COMMON_TERM = 0.1  # a word in this share of the other requests says nothing about these
_ASKED = "asked: "  # sets a word of a request apart from the keys of steps
_BEYOND_CHANCE = 0.2  # a pair marks a group if this share of the tasks with its rarer half have both
_LEAST_COHESION = 0.5
_LEAST_STEPS = 3
_ROUTINE_EDITS = 15
_BRIEF_RUN = 25  # commands
_LIKE_WORDING = 0.5  # the share of a request's words that most of the others have too
_EVERYDAY_EFFORT, _EDIT_EFFORT = 0.2, 0.7  # against 1 for a distinctive command


class Workflow(NamedTuple):
    """Work that was asked for in independent sessions, and done in much the same way."""

    runs: list[Run]  # one for each session, the latest first
    tasks: frozenset[Task]  # with each session's further runs
    keys: frozenset[str]  # the steps that most runs took
    terms: frozenset[str]  # the words that their requests share
    cohesion: float  # of the sessions that took its rarest distinctive step, the share that ran the workflow

    @property
    def effort(self) -> float:
        """What a skill would save: the steps that need not be found out again, and how often that was done."""
        steps = math.fsum(
            1 if is_distinctive(key) else _EDIT_EFFORT if is_edit(key) else _EVERYDAY_EFFORT for key in self.keys
        )
        return steps * math.sqrt(len(self.runs))

    @property
    def confidence(self) -> float:
        """From 0 to 1. It rises with the number of sessions, the cohesion and the number of steps."""
        by_sessions = math.sqrt(1 - 1 / math.sqrt(len(self.runs)))
        return by_sessions * (0.5 + 0.5 * self.cohesion) * (1 - 0.5 / len(self.keys))


def find(tasks: list[Task]) -> list[Workflow]:
    """Those that are worth a skill, by the effort that it would save."""
    catalogue = _Catalogue(tasks)
    groups = {catalogue.completed(group) for group in catalogue.groups()}
    candidates = [workflow for group in groups if (workflow := catalogue.workflow(group)) and _is_worth_it(workflow)]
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
        if not _is_routine(runs, keys):
            keys = frozenset(key for key in keys if not is_edit(key))
        tasks = group.union(*(run.tasks for run in runs))
        terms = self._shared_terms(runs, tasks)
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


def _is_routine(runs: list[Run], keys: frozenset[str]) -> bool:
    """Whether most runs changed little but the usual files. Development also comes back to files, among others."""
    return sum(_changed_little_else(run, keys) for run in runs) > len(runs) / 2


def _changed_little_else(run: Run, keys: frozenset[str]) -> bool:
    edited = set(filter(is_edit, run.keys))
    is_small = sum(turn.edits for turn in run.turns) <= _ROUTINE_EDITS
    return is_small and len(edited & keys) >= len(edited - keys)


def _is_worth_it(workflow: Workflow) -> bool:
    """The less its steps set it apart, the more its requests must, and the less else its runs may have done."""
    commands = list(filter(is_distinctive, workflow.keys))
    acting = sum(not only_inspects(key) for key in commands)
    is_cohesive, is_asked_alike = workflow.cohesion >= _LEAST_COHESION, bool(workflow.terms)
    if acting >= _LEAST_STEPS:
        return is_cohesive or is_asked_alike
    if not _is_brief(workflow):
        return False
    is_routine = _is_routine(workflow.runs, workflow.keys)
    if len(commands) >= 2:
        return is_asked_alike or (is_cohesive and is_routine and acting > 0)
    if commands:
        is_the_point = is_routine or _is_asked_for(commands[0], workflow.runs)
        return is_asked_alike and is_the_point and len(workflow.keys) >= _LEAST_STEPS
    return is_cohesive and sum(map(is_edit, workflow.keys)) >= 2 and _is_worded_alike(workflow)


def _is_brief(workflow: Workflow) -> bool:
    """In long work, one or two shared commands are no procedure."""
    return statistics.median(sum(turn.commands for turn in run.turns) for run in workflow.runs) <= _BRIEF_RUN


def _is_asked_for(key: str, runs: list[Run]) -> bool:
    """Whether the requests name what a command does."""
    named = request_words.terms_in(key.rpartition(" ")[2])
    return sum(not named.isdisjoint(run.terms) for run in runs) >= max(2, len(runs) / 2)


def _is_worded_alike(workflow: Workflow) -> bool:
    alike = [run for run in workflow.runs if len(run.terms & workflow.terms) >= max(2, _LIKE_WORDING * len(run.terms))]
    return len(alike) >= MINIMUM_SESSIONS


def _repeats(workflow: Workflow, better: Workflow) -> bool:
    """Whether it is a part or a variant of a better one: it has little evidence of its own, or no step of its own."""
    own_sessions = _sessions(task for run in workflow.runs for task in run.tasks if better.tasks.isdisjoint(run.tasks))
    marks = set(filter(is_telling, workflow.keys))
    return own_sessions < max(MINIMUM_SESSIONS, len(workflow.runs) / 2) or marks <= better.keys
