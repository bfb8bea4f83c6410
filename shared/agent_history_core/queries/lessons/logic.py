"""project_lessons: a project's pitfalls, the person's rules, and the commands that work."""

from agent_history_core.caller import Caller
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common import projects
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.pitfalls import find_pitfalls
from agent_history_core.queries.common.lessons.rules import standing_rules
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.lessons.usual_commands import usual_commands
from agent_history_core.queries.lessons.types import EVERY_PROJECT, LessonsResult, ProjectLessons

_THE_CALLERS = "."
_FOR_A_PROJECT, _FOR_ALL_PROJECTS = 12, 100  # lessons of each kind, unless a limit is given


def project_lessons(history: History, request: ProjectLessons, caller: Caller) -> LessonsResult:
    project = request.project.strip() or (_THE_CALLERS if caller.is_an_agent else EVERY_PROJECT)
    survey = Survey(history)
    if project == EVERY_PROJECT:
        return _lessons(survey, Selection(), None, request.limit)
    if project == _THE_CALLERS:
        project, folders = caller.cwd, survey.roots.folders_around(caller)
        folders = folders or projects.matching(history.snapshot, _THE_CALLERS, caller)
    else:
        folders = projects.matching(history.snapshot, project, caller)
    if not folders:
        note = f"No indexed session belongs to the project {project[:200]!r}; {EVERY_PROJECT!r} stands for all."
        return LessonsResult(project=project, notes=[note])
    return _lessons(survey, Selection(folders), project, request.limit)


def _lessons(survey: Survey, selection: Selection, project: str | None, limit: int | None) -> LessonsResult:
    found = find_pitfalls(survey, selection)
    rules, commands = standing_rules(survey, selection), usual_commands(survey, selection)
    if limit is None:
        limit = _FOR_ALL_PROJECTS if project is None else _FOR_A_PROJECT
    return LessonsResult(
        project=project,
        pitfalls=[one.pitfall for one in found[:limit]],
        rules=rules[:limit],
        commands=commands[:limit],
        pitfall_count=len(found),
        rule_count=len(rules),
        command_count=len(commands),
    )
