"""Which commands that once passed can no longer be recommended. Runs always come latest first."""

from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

from agent_history_core.extract.chore_types import Ending
from agent_history_core.index.projections.chores import ChoreRow

ENOUGH_SESSIONS = 2
RECENT_SESSIONS = 12  # these choose among the forms of a task, so that a change of tools shows soon
_SEVERAL_TASKS = 2


class Run(NamedTuple):
    """A session's latest run of a command that ended in one way."""

    family: str
    folder: str  # below the project
    row: ChoreRow

    @property
    def passed(self) -> bool:
        return self.row.ending == Ending.PASSED

    @property
    def program(self) -> str:
        return self.row.command.partition(" ")[0]


def with_a_working_program(runs: list[Run]) -> list[Run]:
    """Without those whose program the shell no longer finds, or which now needs something in front of it."""
    by_program = defaultdict(list)
    for run in runs:
        by_program[run.program].append(run)
    gone = {program for program, own in by_program.items() if _is_missing(own) or _needs_a_wrapper(own, runs)}
    return [run for run in runs if run.program not in gone]


def _is_missing(own: list[Run]) -> bool:
    return any(run.row.ending == Ending.NO_PROGRAM for run in _since_the_last_pass(own))


def _needs_a_wrapper(own: list[Run], runs: list[Run]) -> bool:
    """Since it last passed bare, it has failed so, and several sessions and tasks have passed with a prefix."""
    failures = _since_the_last_pass(own)
    if not failures or len(failures) == len(own):
        return False
    later = takewhile(lambda run: run is not own[len(failures)], runs)
    wrapped = [run for run in later if run.passed and f" {own[0].program} " in run.row.command]
    sessions, tasks = {run.family for run in wrapped}, {run.row.tool for run in wrapped}
    return len(sessions) >= ENOUGH_SESSIONS and len(tasks) >= _SEVERAL_TASKS


def is_outdated(own: list[Run], passes: list[Run]) -> bool:
    """Of one form of a task: it is gone, it keeps breaking, or it keeps failing where another form then passes."""
    failures = _since_the_last_pass(own)
    if len(failures) == len(own) or any(run.row.ending in (Ending.NO_TASK, Ending.NO_PROGRAM) for run in failures):
        return True
    broken_in = {run.family for run in failures if run.row.ending == Ending.BROKEN} - {own[len(failures)].family}
    replaced_in = {
        failure.family
        for failure in failures[:RECENT_SESSIONS]
        if any(run.family == failure.family and run.row.time > failure.row.time for run in passes)
    }
    return len(broken_in | replaced_in) >= ENOUGH_SESSIONS


def _since_the_last_pass(runs: list[Run]) -> list[Run]:
    return list(takewhile(lambda run: not run.passed, runs))
