"""How a project is really tested, linted, built and run: the commands that its sessions were seen to pass."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from agent_history_core.extract.chore_types import PURPOSES, Reach
from agent_history_core.index.projections import chores
from agent_history_core.index.projections.chores import ChoreRow
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.latest_rows import LatestRows
from agent_history_core.queries.common.lessons.lesson_types import UsualCommand
from agent_history_core.queries.common.lessons.outdated_commands import (
    ENOUGH_SESSIONS,
    RECENT_SESSIONS,
    Run,
    is_outdated,
    with_a_working_program,
)
from agent_history_core.queries.common.lessons.selected_projects import SelectedProjects
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.memory import PackedMemory

_MOST_ROWS = 20_000
_FEW_SESSIONS = 3  # in a project with no more, one session's word is taken
_SESSIONS_FOR_A_PART = 4
_PARTS_OF_A_CHECK = ("lint", "typecheck")
_LINES_PER_PURPOSE = 2


class _Form(NamedTuple):
    """One way of typing a task, which has passed."""

    latest: Run
    families: frozenset[str]  # those in which it passed
    failed_since: bool


class _OfProject(NamedTuple):
    sessions: int  # in which anything passed
    commands: list[UsualCommand]


def _read(history: History, selection: Selection, limit: int) -> list[ChoreRow]:
    return chores.latest(history.snapshot, selection, limit)


_ROWS = LatestRows(_read, _MOST_ROWS, most_bytes=6 << 20, size_of=lambda row: 230 + len(row.command))
_PROJECTS = PackedMemory(1 << 19, _OfProject)


def usual_commands(survey: Survey, selection: Selection) -> list[UsualCommand]:
    """Project by project, the busiest first. In each, the first command of every purpose precedes any second."""
    rows = _ROWS.of(survey, selection)
    projects = SelectedProjects(survey, selection, {row.project for row in rows})
    found = {}
    for project, placed in _by_project(projects, rows).items():
        key = hash((project, *placed, *(survey.families[row.session] for _, row in placed)))
        found[project] = _PROJECTS.recall(survey.era, key, partial(_of_project, survey, project, placed))
    busiest_first = sorted(found, key=lambda project: (-found[project].sessions, project))
    return [command for project in busiest_first for command in found[project].commands]


def _by_project(projects: SelectedProjects, rows: list[ChoreRow]) -> dict[str, list[tuple[str, ChoreRow]]]:
    """Each row with its folder in the main checkout. What ran in no project, as in a temporary copy, is left out."""
    found = defaultdict(list)
    for row in rows:
        folder = projects.in_main_checkout(row.folder, row.cwd)
        if project := projects.holding(folder):
            found[project].append((folder, row))
    return found


def _passed_in(runs: Iterable[Run]) -> set[str]:
    return {run.family for run in runs if run.passed}


def _of_project(survey: Survey, project: str, placed: list[tuple[str, ChoreRow]]) -> _OfProject:
    runs = [Run(survey.families[row.session], folder[len(project) :].lstrip("/"), row) for folder, row in placed]
    by_purpose = defaultdict(list)
    for form in _without_parts_of_a_check(_established_forms(runs)):
        by_purpose[form.latest.row.purpose].append(form)
    lines = [
        (number, PURPOSES.index(purpose), _described(form, project))
        for purpose, forms in by_purpose.items()
        for number, form in enumerate(_worth_a_line(forms))
    ]
    return _OfProject(len(_passed_in(runs)), [command for *_, command in sorted(lines, key=lambda line: line[:2])])


def _established_forms(runs: list[Run]) -> list[_Form]:
    """The usual form of each task that enough sessions passed, in the widest folder in which it did of late."""
    needed = 1 if len(_passed_in(runs)) <= _FEW_SESSIONS else ENOUGH_SESSIONS
    tasks = defaultdict(list)
    for run in with_a_working_program(runs):
        tasks[run.row.purpose, run.row.tool, run.folder].append(run)
    forms = [(form, _passed_in(of_task)) for of_task in tasks.values() if (form := _usual_form(of_task))]
    recent = _recent(runs)
    current = [form for form, _ in forms if form.families & recent]
    passed_in: dict[_Form, set[str]] = defaultdict(set)  # by the widest form
    for form, sessions in forms:
        wider = (other for other in current if _takes_in(other, form))
        passed_in[min(wider, key=lambda other: len(other.latest.folder), default=form)] |= sessions
    return [form for form, sessions in passed_in.items() if len(sessions) >= needed]


def _takes_in(wide: _Form, narrow: _Form) -> bool:
    """It is the same command, run in a folder above."""
    above, below = wide.latest, narrow.latest
    return above.row.command == below.row.command and (not above.folder or below.folder.startswith(f"{above.folder}/"))


def _without_parts_of_a_check(forms: list[_Form]) -> list[_Form]:
    """A `check` task stands for the linters beside it, unless more sessions ran them on their own."""
    checks = [form for form in forms if form.latest.row.purpose == "check" and form.latest.row.reach == Reach.WHOLE]

    def is_a_part(form: _Form) -> bool:
        beside = (check for check in checks if check.latest.folder == form.latest.folder)
        return form.latest.row.purpose in _PARTS_OF_A_CHECK and any(
            len(form.families) <= len(check.families) for check in beside
        )

    return [form for form in forms if not is_a_part(form)]


def _recent(runs: list[Run]) -> set[str]:
    return set(list(dict.fromkeys(run.family for run in runs))[:RECENT_SESSIONS])


def _usual_form(runs: list[Run]) -> _Form | None:
    """Of one task's forms that still work: a whole one, which most of the recent sessions used, with few flags."""
    recent = _recent(runs)

    def merit(form: _Form) -> tuple[int, ...]:
        row = form.latest.row
        return -row.reach, len(form.families & recent), not form.failed_since, -row.command.count(" -"), row.time

    return max(filter(_is_general, _forms(runs)), key=merit, default=None)


def _is_general(form: _Form) -> bool:
    """A run on a part of the project may belong to one piece of work."""
    return form.latest.row.reach == Reach.WHOLE or len(form.families) >= _SESSIONS_FOR_A_PART


def _forms(runs: list[Run]) -> Iterator[_Form]:
    by_command = defaultdict(list)
    for run in runs:
        by_command[run.row.command].append(run)
    passes = [run for run in runs if run.passed]
    for own in by_command.values():
        if not is_outdated(own, passes):
            last_pass = next(run for run in own if run.passed)
            yield _Form(last_pass, frozenset(_passed_in(own)), failed_since=not own[0].passed)


def _worth_a_line(forms: list[_Form]) -> list[_Form]:
    """The best of a purpose's tasks, and a second one if it is whole and several sessions used it too."""

    def rank(form: _Form) -> tuple[int, int, int, str, str]:
        row = form.latest.row
        return row.reach, -len(form.families), len(row.tool), form.latest.folder, row.command

    first, *others = sorted(forms, key=rank)
    usual = [form for form in others if form.latest.row.reach == Reach.WHOLE and len(form.families) >= ENOUGH_SESSIONS]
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
