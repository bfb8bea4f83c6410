"""A suggestion as a SKILL.md. Whatever comes from a transcript is shown as code or as a quotation."""

import json
import re

from agent_history_core.extract import failures
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.lessons.lesson_types import Pitfall
from agent_history_core.queries.common.style import count
from agent_history_core.queries.skills.types import Skill, SkillFailure, SkillRun, SkillStep

_EXAMPLE_CHARS = 240
_HOW_TO_FOLLOW = (
    "Commands run in the project's folder, unless a step names another. Fill in each `<placeholder>` for its own step;"
    " the examples are from past runs. Stop at the first step that fails."
)


def _as_code(text: str) -> str:
    """Markdown that shows the text as it is: between more backticks than it holds in a row."""
    marks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    text = re.sub(r"[\r\n]+", " ", text)
    return f"{marks} {text} {marks}" if "`" in text else f"{marks}{text}{marks}"


def draft(skill: Skill) -> str:
    front = ["---", f"name: {skill.slug}", f"description: {_as_yaml(skill.description)}", "---"]
    steps = [line for number, step in enumerate(skill.outline, 1) for line in _step(number, step, len(skill.runs))]
    known = {failures.signature(pitfall.error) for pitfall in skill.pitfalls or ()}
    setbacks = [setback for setback in skill.setbacks if setback.error not in known]
    sections = {
        "When to use": [f"- {line}" for line in skill.when_to_use],
        "What the user has said about it": [
            f'- "{one_line(rule.quote, _EXAMPLE_CHARS * 2)}"' for rule in skill.rules or ()
        ],
        "Steps": [_HOW_TO_FOLLOW, "", *steps],
        "Check": [_check(skill)],
        "Pitfalls": [*map(_failure, setbacks), *map(_pitfall, skill.pitfalls or ())],
        "Drawn from": list(map(_run, skill.runs)),
    }
    body = [line for name, lines in sections.items() if lines for line in ("", f"## {name}", "", *lines)]
    return "\n".join([*front, "", f"# {skill.title}", *body, ""])


def _as_yaml(text: str) -> str:
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)


def _step(number: int, step: SkillStep, runs: int) -> list[str]:
    text = _as_code(step.command) if step.command else f"edit {_as_code(step.file)}"
    if step.folder:
        text += f" in {_as_code(step.folder)}"
    if step.optional:
        text = f"Optional: {text}"
    if step.after_go_ahead:
        text = f"Show the user where things stand, and wait for their go-ahead. Then: {text}"
    if step.runs < runs:
        text += f" ({step.runs} of {runs} runs{f', all in {_as_code(step.only_in)}' if step.only_in else ''})"
    usual = {"added": step.lines, "printed": step.prints}
    notes = [f"Most runs {verb} {' and '.join(map(_as_code, lines))}" for verb, lines in usual.items() if lines]
    if step.examples:
        examples = (f"{_as_code(name)} = {_as_code(value)}" for name, value in step.examples.items())
        notes.append(f"For example, {', '.join(examples)}")
    if step.never_passed:
        notes.append("Its command line failed in each of these runs, so ask the user how this step was done in the end")
    marker = f"{number}. "
    return [marker + text[0].upper() + text[1:], *(f"{' ' * len(marker)}- {note}" for note in notes)]


def _check(skill: Skill) -> str:
    if not skill.check:
        return "The runs share no step that checks the outcome. Confirm it before you report success."
    step = skill.outline[skill.check - 1]
    text = f"Step {skill.check}, {_as_code(step.command)}, shows whether the steps before it worked."
    return f"{text} Most runs printed {' and '.join(map(_as_code, step.prints))}." if step.prints else text


def _run(run: SkillRun) -> str:
    turns = f"turns {run.first_turn} to {run.last_turn}" if run.last_turn > run.first_turn else f"turn {run.first_turn}"
    return f"- Session {_as_code(run.session_id)}, {turns}"


def _failure(failure: SkillFailure) -> str:
    text = f"- {_as_code(f'{failure.step}: {failure.error}')} ({count(failure.runs, 'run')})"
    return f"{text}. What worked: {_as_code(failure.cure)}" if failure.cure else text


def _pitfall(pitfall: Pitfall) -> str:
    command, cure = (one_line(text, _EXAMPLE_CHARS) for text in (pitfall.failed_command, pitfall.cure))
    met = f"{_as_code(command)} failed with {_as_code(pitfall.error)} ({count(pitfall.sessions, 'session')})"
    return f"- {met}. What worked: {_as_code(cure)}"
