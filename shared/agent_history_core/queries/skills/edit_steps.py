"""A step that edits a file: which file, and what most runs wrote into it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from agent_history_core.extract.text import one_line
from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.actions import Action
from agent_history_core.queries.skills.alignment import Column
from agent_history_core.queries.skills.placeholders import Placeholders
from agent_history_core.queries.skills.request_words import terms_in
from agent_history_core.queries.skills.types import SkillStep

_LINES_READ = 40
_LINE_CHARS = 160
_MOST_LINES = 2
_MOST_CHANGES = 3
_REQUEST_CHARS = 60
_VERSION = step_keys.FIGURES["version"]


def describe(step: SkillStep, runs: list[list[Action]], column: Column, placeholders: Placeholders) -> None:
    edits = {run: [runs[run][place] for place in tries] for run, tries in sorted(column.tries.items())}
    step.file = column.key.removeprefix(step_keys.EDIT)
    step.lines = usual_lines([_lines(tries, "+") for tries in edits.values()])
    step.changes = _version_changes(list(edits.values()))
    before, varies, after = column.key.partition("<name>")
    if varies:
        values = {run: tries[0].keys[0].removeprefix(before).removesuffix(after) for run, tries in edits.items()}
        placeholder = placeholders.name("name", values)
        step.file = step.file.replace(varies, placeholder, 1)
        step.examples = {placeholder: values[min(values)]}


def _lines(actions: Iterable[Action], sign: str) -> list[str]:
    diffs = (action.message.text for action in actions if step_keys.is_edit(action.keys[0]) and not action.statement)
    return [line[1:] for diff in diffs for line in diff.split("\n", _LINES_READ)[:_LINES_READ] if line.startswith(sign)]


def _versions(actions: Iterable[Action], sign: str) -> set[str]:
    return {version for line in _lines(actions, sign) for version in _VERSION.findall(line[:_LINE_CHARS])}


def replaced_versions(actions: list[Action]) -> set[str]:
    """Those that an edit took out of its file."""
    return {version for edit in actions for version in _versions([edit], "-") - _versions([edit], "+")}


def _version_changes(edits_by_run: list[list[Action]]) -> list[str]:
    """If most runs put one version in the place of another, an example for each request that did not name it."""
    found: dict[str, str] = {}
    changing = 0
    asked = Counter(term for edits in edits_by_run for term in terms_in(edits[0].dialogue.request))
    for edits in edits_by_run:
        old, new = replaced_versions(edits), _versions(edits, "+") - _versions(edits, "-")
        request = edits[0].dialogue.request
        if len(old) == len(new) == 1 and min(new) not in request:
            changing += 1
            if any(asked[term] > 1 for term in terms_in(request)):
                found.setdefault(request, f"{one_line(request, _REQUEST_CHARS)}: {min(old)} → {min(new)}")
    return list(found.values())[:_MOST_CHANGES] if 2 * changing > len(edits_by_run) else []


def usual_lines(lines_by_run: Sequence[Iterable[str]]) -> list[str]:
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
