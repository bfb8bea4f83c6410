"""The aligned steps of a workflow as a result shows them, and the one that shows success."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.actions import Action
from agent_history_core.queries.skills.alignment import Column
from agent_history_core.queries.skills.templates import Template, template
from agent_history_core.queries.skills.types import SkillStep

_REQUIRED_SHARE = 0.7  # a step that fewer of the runs took is optional
_LINES_READ = 40
_LINE_CHARS = 160
_MOST_LINES = 2
_SHORT_OUTPUT = 8  # in lines. A longer one is a listing, and no verdict


def outline(runs: list[list[Action]], columns: list[Column]) -> list[SkillStep]:
    waits = _after_a_go_ahead(runs, columns)
    return [_step(runs, column, 2 * waits[number] > len(runs)) for number, column in enumerate(columns)]


def _uses(runs: list[list[Action]], column: Column) -> list[Action]:
    return [runs[run][place] for run, place in sorted(column.places.items())]


def _step(runs: list[list[Action]], column: Column, waits: bool) -> SkillStep:
    uses = _uses(runs, column)
    step = SkillStep(runs=len(uses), optional=len(uses) < _REQUIRED_SHARE * len(runs), after_go_ahead=waits)
    projects = {use.project for use in uses}
    if len(projects) == 1 and any(action.project not in projects for actions in runs for action in actions[:1]):
        step.only_in = projects.pop()
    commands = [use for use in uses if use.step]
    if len(commands) < len(uses):
        step.file = column.key.removeprefix(step_keys.EDIT)
        step.lines = _usual_lines([_added_lines(runs[run], tries) for run, tries in sorted(column.tries.items())])
        return step
    passed = [use for use in commands if not use.failed]
    step.never_passed = not passed
    step.folder = Counter(use.folder for use in passed or commands).most_common(1)[0][0]
    if step_keys.is_any_check(column.key):
        step.command, step.examples = column.key, {column.key: " ".join((passed or commands)[0].words)}
        return step
    if not _is_below(step.folder) and sum(use.folder == step.folder for use in commands) == 1:
        step.folder = "<another folder>"
    step.command, step.examples = _template(commands, step.folder)
    if _only_sees(runs, column):
        step.prints = _usual_output(runs, column)
    return step


def _is_below(folder: str) -> bool:
    return not folder.startswith(("/", "~", "$", "..")) and ":" not in folder


def _template(uses: list[Action], folder: str) -> Template:
    """Of the uses that passed in the usual folder, since paths differ with it. If those are few, the rest count too."""
    passed = [use for use in uses if not use.failed] or uses
    best = [use for use in passed if use.folder == folder] or passed
    others = [] if 2 * len(best) > len(uses) else [use for use in uses if use not in best]
    return template([use.words for use in best], [use.words for use in others])


def _after_a_go_ahead(runs: list[list[Action]], columns: list[Column]) -> Counter[int]:
    """For each step, in how many runs it was the first after the person gave leave to go on."""
    votes: Counter[int] = Counter()
    for run, actions in enumerate(runs):
        given = 0
        for number, column in enumerate(columns):
            if run in column.places and (go_aheads := actions[column.places[run]].go_aheads) > given:
                votes[number] += 1
                given = go_aheads
    return votes


def _added_lines(actions: list[Action], tries: list[int]) -> list[str]:
    diffs = (actions[place].message.text for place in tries if not actions[place].step)
    return [line[1:] for diff in diffs for line in diff.split("\n", _LINES_READ)[:_LINES_READ] if line.startswith("+")]


def _usual_lines(lines_by_run: Sequence[Iterable[str]]) -> list[str]:
    """Those that most runs have, apart from their figures."""
    real: dict[str, set[str]] = {}
    counts: Counter[str] = Counter()
    for lines in lines_by_run:
        trimmed = [line.strip().rstrip(",") for line in lines if len(line) <= _LINE_CHARS]
        forms = {step_keys.without_figures(line): line for line in trimmed}
        counts.update(forms.keys())
        for form, line in forms.items():
            real.setdefault(form, set()).add(line)
    usual = [form for form, count in counts.most_common() if count > max(1, len(lines_by_run) / 2)]
    shown = [form if len(real[form]) > 1 else min(real[form]) for form in usual]
    return [line for line in shown if any(map(str.isalpha, line))][:_MOST_LINES]


def success_check(runs: list[list[Action]], columns: list[Column], steps: list[SkillStep]) -> int | None:
    """The number of the last step that looks at what the workflow's own steps brought about."""
    acting = [
        number
        for number, column in enumerate(columns)
        if step_keys.is_telling(column.key) and not _only_sees(runs, column) and not steps[number].optional
    ]
    later = range(len(columns) - 1, acting[0], -1) if acting else range(0)
    seeing = [number for number in later if not (steps[number].never_passed or steps[number].optional)]
    of_a_service = (number for number in seeing if step_keys.only_inspects(columns[number].key))
    own = (number for number in of_a_service if not _uses(runs, columns[number])[0].looks)
    checks = (number for number in seeing if number > acting[-1] and _is_a_check(columns[number].key))
    return next((number + 1 for number in chain(own, checks)), None)


def _only_sees(runs: list[list[Action]], column: Column) -> bool:
    return step_keys.only_inspects(column.key) or _uses(runs, column)[0].looks


def _is_a_check(key: str) -> bool:
    return bool(step_keys.check_purpose(key)) or step_keys.is_any_check(key)


def _usual_output(runs: list[list[Action]], column: Column) -> list[str]:
    """What a step printed in most runs, where its command line did nothing else."""
    alone = [
        use
        for use in _uses(runs, column)
        if not use.failed and sum(action.message is use.message for run in runs for action in run) == 1
    ]
    outputs = [use.message.output.strip().split("\n", _SHORT_OUTPUT) for use in alone]
    longest = 1 if all(use.looks for use in alone) else _SHORT_OUTPUT
    return _usual_lines([lines if len(lines) <= longest else [] for lines in outputs])
