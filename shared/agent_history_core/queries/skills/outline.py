"""The aligned steps of a workflow as a result shows them."""

from collections import Counter
from itertools import chain

from agent_history_core.queries.skills import calls, checks, corrections, edit_steps, gates, step_keys
from agent_history_core.queries.skills.actions import Action
from agent_history_core.queries.skills.alignment import Column
from agent_history_core.queries.skills.placeholders import Placeholders
from agent_history_core.queries.skills.statements import statements, variables_in
from agent_history_core.queries.skills.templates import template
from agent_history_core.queries.skills.types import SkillStep

_REQUIRED_SHARE = 0.7  # a step that fewer of the runs took is optional
_STAGING_ALL = frozenset({"-A", "--all", ".", "-u"})


def outline(runs: list[list[Action]], columns: list[Column]) -> list[SkillStep]:
    placeholders = Placeholders(list(map(edit_steps.replaced_versions, runs)))
    steps: list[SkillStep] = []
    for column in columns:
        steps.append(_step(runs, column, placeholders))
        _add_needs(runs, column, steps)
    gates.mark(runs, columns, steps)
    checks.mark(runs, columns, steps)
    return steps


def ever_worked(runs: list[list[Action]], column: Column) -> bool:
    return not all(use.failed for use in column.uses(runs).values())


def _step(runs: list[list[Action]], column: Column, placeholders: Placeholders) -> SkillStep:
    uses = list(column.uses(runs).values())
    read = Counter(use.reads for use in uses).most_common(1)[0][0]
    reading = {run for run, actions in enumerate(runs) if read and any(action.reads == read for action in actions)}
    step = SkillStep(runs=len(uses), optional=len(reading.union(column.places)) < _REQUIRED_SHARE * len(runs))
    projects = {use.project for use in uses}
    if len(projects) == 1 and any(action.project not in projects for actions in runs for action in actions[:1]):
        step.only_in = projects.pop()
    if step_keys.is_call(column.key):
        _describe_call(step, column.key, uses)
    elif column.key == step_keys.TO_DO:
        step.to_do_list = True
    elif column.key.startswith(step_keys.READ) or (read and not all(use.statement for use in uses)):
        step.read = read
    elif not all(use.statement for use in uses):
        edit_steps.describe(step, runs, column, placeholders)
    else:
        _describe_command(step, runs, column, placeholders)
    return step


def _describe_call(step: SkillStep, key: str, uses: list[Action]) -> None:
    name = key.partition(" ")[2]
    step.skill, step.tool = (name, "") if key.startswith(step_keys.SKILL) else ("", name)
    given, count = Counter(calls.arguments_of(use.message) for use in uses if not use.failed).most_common(1)[0]
    step.arguments = given if 2 * count > len(uses) else ""


def _describe_command(step: SkillStep, runs: list[list[Action]], column: Column, placeholders: Placeholders) -> None:
    """Its form comes from a use that was seen to work, in the usual folder, since paths differ with that."""
    uses = {run: use for run, use in column.uses(runs).items() if not use.failed}
    step.folder = Counter(use.folder for use in uses.values()).most_common(1)[0][0]
    there = [run for run, use in uses.items() if use.folder == step.folder]
    models = [run for run in there if uses[run].worked] or there
    if step_keys.is_any_check(column.key):
        step.command, step.examples = column.key, {column.key: " ".join(uses[models[0]].words)}
        return
    if not _is_below(step.folder) and len(there) == 1:
        step.folder = "<another folder>"
    compared = {run: uses[run].words for run in (there if 2 * len(there) > len(uses) else uses)}
    if column.key == "git add" and _stages_what_was_edited(list(compared.values())):
        step.command = "git add <each file that was changed for this>"
        return
    step.command, step.examples = template(compared, models, placeholders)
    if checks.only_sees(runs, column):
        return
    tries = ([runs[run][place] for place in places] for run, places in sorted(column.tries.items()))
    forms = chain.from_iterable(map(corrections.corrected_forms, tries))
    step.correction = next((form for form in forms if (form.command, form.folder) != (step.command, step.folder)), None)
    if step.correction and not step.examples:  # else it would put one run's values in the place of the placeholders
        step.command, step.folder = step.correction.command, step.correction.folder


def _stages_what_was_edited(uses: list[tuple[str, ...]]) -> bool:
    """Whether the files differed from run to run, so that no one run's list will do."""
    staging_all = sum(not _STAGING_ALL.isdisjoint(use) for use in uses)
    return len(set(map(frozenset, uses))) > 1 and 2 * staging_all <= len(uses)


def _is_below(folder: str) -> bool:
    return not folder.startswith(("/", "~", "$", "..")) and ":" not in folder


def _add_needs(runs: list[list[Action]], column: Column, steps: list[SkillStep]) -> None:
    """Gives the last step the assignments to its variables that no step before it is sure to make."""
    step = steps[-1]
    for variable in variables_in(" ".join([step.command, *step.examples.values()])):
        made = (statement.assigns for one in steps if not one.optional for statement in statements(one.command))
        earlier = (action for run, place in sorted(column.places.items()) for action in reversed(runs[run][:place]))
        settings = (action for action in earlier if action.statement and action.statement.assigns == variable)
        if (setting := next(settings, None)) and variable not in made:
            step.needs = [*step.needs, " ".join(setting.words)]
