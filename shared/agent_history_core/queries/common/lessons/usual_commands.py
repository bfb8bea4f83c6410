"""How a project is really tested, linted, built and run: the commands that its sessions were seen to pass."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_history_core.extract.chore_types import PURPOSES, Ending, Reach
from agent_history_core.index.projections import chores
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.independence import families
from agent_history_core.queries.common.lessons.lesson_types import UsualCommand
from agent_history_core.queries.common.lessons.selected_projects import SelectedProjects

_MOST_ROWS = 20_000
_FEW_SESSIONS = 3  # in a project with no more, one session's word is taken
_ENOUGH_SESSIONS = 2
_SESSIONS_FOR_A_PART = 4
_RECENT_SESSIONS = 12  # these choose among the forms of a task, so that a change of tools shows soon
_LINES_PER_PURPOSE = 2


class _Run(NamedTuple):
    """A session's latest run of a command that ended in one way."""

    family: str
    folder: str  # below the project
    row: chores.ChoreRow


class _Form(NamedTuple):
    """One way of typing a task, which has passed."""

    latest: _Run
    families: set[str]  # those in which it passed
    failed_since: bool


def usual_commands(history: History, selection: Selection) -> list[UsualCommand]:
    """Project by project, the busiest first. In each, the first command of every purpose precedes any second."""
    runs = _runs_by_project(history, selection)
    busiest_first = sorted(runs, key=lambda project: (-len(_passed_in(runs[project])), project))
    return [command for project in busiest_first for command in _of_project(project, runs[project])]


def _runs_by_project(history: History, selection: Selection) -> dict[str, list[_Run]]:
    """The latest first. What ran in no project, as in a temporary copy, is left out."""
    rows = chores.latest(history.snapshot, selection, _MOST_ROWS)
    projects = SelectedProjects(history.snapshot, selection, {row.project for row in rows})
    family_of = families(history.snapshot)
    found = defaultdict(list)
    for row in rows:
        folder = projects.in_main_checkout(row.folder, row.cwd)
        if project := projects.holding(folder):
            found[project].append(_Run(family_of[row.session], folder[len(project) :].lstrip("/"), row))
    return found


def _passed_in(runs: Iterable[_Run]) -> set[str]:
    return {run.family for run in runs if run.row.ending == Ending.PASSED}


def _of_project(project: str, runs: list[_Run]) -> list[UsualCommand]:
    needed = 1 if len(_passed_in(runs)) <= _FEW_SESSIONS else _ENOUGH_SESSIONS
    tasks = defaultdict(list)
    for run in _with_a_program(runs):
        tasks[run.row.purpose, run.row.tool, run.folder].append(run)
    by_purpose = defaultdict(list)
    for (purpose, _, _), of_task in tasks.items():
        if len(_passed_in(of_task)) >= needed and (form := _usual_form(of_task)):
            by_purpose[purpose].append(form)
    lines = [
        (number, PURPOSES.index(purpose), _described(form, project))
        for purpose, forms in by_purpose.items()
        for number, form in enumerate(_worth_a_line(forms))
    ]
    return [command for _, _, command in sorted(lines, key=lambda line: line[:2])]


def _with_a_program(runs: list[_Run]) -> list[_Run]:
    """Without those whose program the shell no longer finds."""
    latest_ending: dict[str, int] = {}  # of those that show whether it is there
    for run in runs:
        if run.row.ending in (Ending.PASSED, Ending.NO_PROGRAM):
            latest_ending.setdefault(_first_word(run), run.row.ending)
    return [run for run in runs if latest_ending.get(_first_word(run)) != Ending.NO_PROGRAM]


def _first_word(run: _Run) -> str:
    return run.row.command.partition(" ")[0]


def _usual_form(runs: list[_Run]) -> _Form | None:
    """Of one task's forms that still work: a whole one, which most of the recent sessions used, with few flags."""
    recent = set(list(dict.fromkeys(run.family for run in runs))[:_RECENT_SESSIONS])

    def merit(form: _Form) -> tuple[int, ...]:
        row = form.latest.row
        return -row.reach, len(form.families & recent), not form.failed_since, -row.command.count(" -"), row.time

    return max(filter(_is_general, _forms(runs)), key=merit, default=None)


def _is_general(form: _Form) -> bool:
    """A run on a part of the project may belong to one piece of work."""
    return form.latest.row.reach == Reach.WHOLE or len(form.families) >= _SESSIONS_FOR_A_PART


def _forms(runs: list[_Run]) -> Iterator[_Form]:
    by_command = defaultdict(list)
    for run in runs:
        by_command[run.row.command].append(run)
    passes = [run for run in runs if run.row.ending == Ending.PASSED]
    for own in by_command.values():
        last_pass = next((number for number, run in enumerate(own) if run.row.ending == Ending.PASSED), None)
        if last_pass is not None and not _is_outdated(own[:last_pass], passes):
            yield _Form(own[last_pass], _passed_in(own), failed_since=last_pass > 0)


def _is_outdated(since_it_passed: list[_Run], passes: list[_Run]) -> bool:
    """It is gone; or it keeps failing in sessions where another form of the task then passes."""
    if any(run.row.ending in (Ending.NO_TASK, Ending.NO_PROGRAM) for run in since_it_passed):
        return True
    replaced_in = {
        failure.family
        for failure in since_it_passed[:_RECENT_SESSIONS]
        if any(run.family == failure.family and run.row.time > failure.row.time for run in passes)
    }
    return len(replaced_in) >= _ENOUGH_SESSIONS


def _worth_a_line(forms: list[_Form]) -> list[_Form]:
    """The best of a purpose's tasks, and a second one if it is whole and several sessions used it too."""

    def rank(form: _Form) -> tuple[int, int, int, str, str]:
        row = form.latest.row
        return row.reach, -len(form.families), len(row.tool), form.latest.folder, row.command

    first, *others = sorted(forms, key=rank)
    usual = [form for form in others if form.latest.row.reach == Reach.WHOLE and len(form.families) >= _ENOUGH_SESSIONS]
    return [first, *usual][:_LINES_PER_PURPOSE]


def _described(form: _Form, project: str) -> UsualCommand:
    row = form.latest.row
    return UsualCommand(
        purpose=row.purpose,
        command=row.command,
        sessions=len(form.families),
        project=project,
        folder=form.latest.folder,
    )
