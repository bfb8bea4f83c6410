"""The steps whose output tells something: whether the work may begin, and whether it has succeeded."""

from itertools import chain

from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.actions import ANY_EDIT, Action
from agent_history_core.queries.skills.alignment import Column
from agent_history_core.queries.skills.edit_steps import usual_lines
from agent_history_core.queries.skills.types import SkillStep

_SHORT_OUTPUT = 8  # in lines. A longer one is a listing, and no verdict
_UNTRACKED = "?? "  # how git lists a file that is none of its business


def only_sees(runs: list[list[Action]], column: Column) -> bool:
    return step_keys.only_inspects(column.key) or column.uses(runs)[min(column.places)].looks


def mark(runs: list[list[Action]], columns: list[Column], steps: list[SkillStep]) -> None:
    """Gives what they usually printed to the commands that only look, and to the last outward one."""
    seeing = [only_sees(runs, column) for column in columns]
    first_change = seeing.index(False) if False in seeing else 0
    last_outward = max((number for number, step in enumerate(steps) if step.outward), default=None)
    for number, (column, step) in enumerate(zip(columns, steps, strict=True)):
        if step.command and (seeing[number] or number == last_outward):
            outputs = _outputs(runs, column)
            longest = 1 if all(use.looks for use in column.uses(runs).values()) else _SHORT_OUTPUT
            step.prints = usual_lines([lines if len(lines) <= longest else [] for lines in outputs])
            is_silent = 2 * outputs.count([]) > len(column.places)
            is_constant = bool(step.prints) and not any("<" in line for line in step.prints)
            step.precondition = number < first_change and (is_silent or is_constant)


def _outputs(runs: list[list[Action]], column: Column) -> list[list[str]]:
    """The lines that a step printed in each run in which its command line did nothing else."""
    return [
        [line for line in use.message.output.strip().splitlines() if not line.startswith(_UNTRACKED)]
        for run, use in column.uses(runs).items()
        if not use.failed and use.message.settled and sum(other.message is use.message for other in runs[run]) == 1
    ]


def success_check(runs: list[list[Action]], columns: list[Column], steps: list[SkillStep]) -> int | None:
    """The number of the last step that looks at what the workflow's own steps brought about."""
    acting = [
        number
        for number, column in enumerate(columns)
        if step_keys.is_telling(column.key) and not only_sees(runs, column) and not steps[number].optional
    ]
    later = range(len(columns) - 1, acting[0], -1) if acting else range(0)
    seeing = [number for number in later if not steps[number].optional and steps[number].command]
    of_a_service = (number for number in seeing if step_keys.only_inspects(columns[number].key))
    own = (number for number in of_a_service if not any(use.looks for use in columns[number].uses(runs).values()))
    is_open_ended = any(column.key == ANY_EDIT for column in columns)  # tests do not show that such work is done
    last = (number for number in seeing if number > acting[-1] and not is_open_ended)
    checks = (number for number in last if step_keys.is_check(columns[number].key))
    return next((number + 1 for number in chain(own, checks)), None)
