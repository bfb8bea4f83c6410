"""A workflow, and whether it is worth a skill."""

import math
import statistics
from typing import NamedTuple

from agent_history_core.queries.skills import request_words
from agent_history_core.queries.skills.runs import Run
from agent_history_core.queries.skills.step_keys import is_distinctive, is_edit, only_inspects
from agent_history_core.queries.skills.tasks import MINIMUM_SESSIONS, Task

LEAST_COHESION = 0.5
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


def is_routine(runs: list[Run], keys: frozenset[str]) -> bool:
    """Whether most runs changed little but the usual files. Development also comes back to files, among others."""
    return sum(_changed_little_else(run, keys) for run in runs) > len(runs) / 2


def _changed_little_else(run: Run, keys: frozenset[str]) -> bool:
    if sum(turn.edits for turn in run.turns) > _ROUTINE_EDITS:
        return False
    edited = set(filter(is_edit, run.keys))
    return len(edited & keys) >= len(edited - keys)


def is_worth_it(workflow: Workflow) -> bool:
    """The less its steps set it apart, the more its requests must, and the less else its runs may have done."""
    commands = list(filter(is_distinctive, workflow.keys))
    acting = sum(not only_inspects(key) for key in commands)
    is_cohesive, is_asked_alike = workflow.cohesion >= LEAST_COHESION, bool(workflow.terms)
    if acting >= _LEAST_STEPS:
        return is_cohesive or is_asked_alike
    if not _is_brief(workflow):
        return False
    is_usual = is_routine(workflow.runs, workflow.keys)
    if len(commands) >= 2:
        return is_asked_alike or (is_cohesive and is_usual and acting > 0)
    if commands:
        is_the_point = is_usual or _is_asked_for(commands[0], workflow.runs)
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
