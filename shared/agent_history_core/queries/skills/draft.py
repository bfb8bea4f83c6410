"""A suggestion as a SKILL.md."""

import json
from collections import defaultdict
from collections.abc import Iterator

from agent_history_core.extract import failures
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.lessons.lesson_types import Pitfall
from agent_history_core.queries.common.style import count
from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.draft_steps import included_steps, steps_section
from agent_history_core.queries.skills.markup import all_as_code, as_code, as_quotation
from agent_history_core.queries.skills.types import Skill, SkillFailure, SkillRun, SkillStep

_EXAMPLE_CHARS = 240


def draft(skill: Skill) -> str:
    front = ["---", f"name: {skill.slug}", f"description: {_as_yaml(skill.description)}", "---"]
    setbacks = [setback for setback in skill.setbacks if not _is_among(setback, skill.pitfalls or [])]
    sections = {
        "What the user had to add or correct": [f"- {line}" for line in _additions(skill)],
        "When to use": [f"- {line}" for line in (*skill.when_to_use, *_arguments(skill))],
        "Steps": steps_section(skill),
        "Check": [" ".join(_check(skill))],
        "Pitfalls": [*map(_failure, setbacks), *map(_pitfall, skill.pitfalls or ())],
        "Drawn from": list(map(_run, skill.runs)),
    }
    body = [line for name, lines in sections.items() if lines for line in ("", f"## {name}", "", *lines)]
    return "\n".join([*front, "", f"# {skill.title}", *_existing_command(skill), *body, ""])


def _is_among(setback: SkillFailure, pitfalls: list[Pitfall]) -> bool:
    return any(
        failures.signature(pitfall.error) in setback.error or pitfall.cure == setback.cure for pitfall in pitfalls
    )


def _as_yaml(text: str) -> str:
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)


def _existing_command(skill: Skill) -> list[str]:
    text = (
        f"A command {as_code(skill.existing_command)} already exists, and this records what its runs did."
        " Where the user types it, follow the command. Rather than install this beside it, add to it what it lacks:"
        " above all, any corrections and pitfalls below."
    )
    return ["", text] if skill.existing_command else []


def _additions(skill: Skill) -> Iterator[str]:
    """Each of the person's remarks once, after what came of it."""
    results: dict[str, list[str]] = defaultdict(list)
    for number, step in enumerate(skill.outline, 1):
        if step.asked_for:
            results[step.asked_for].append(f"update {as_code(step.file)} (step {number})")
        if form := step.correction:
            folder = as_code(form.folder) if form.folder else "the project's folder"
            results[form.quote].append(f"run {as_code(form.command)} in {folder} (step {number})")
    yield from (f"{as_quotation(quote)}: {' and '.join(deeds)}" for quote, deeds in results.items())
    yield from (as_quotation(rule.quote) for rule in skill.rules or () if rule.quote not in results)


def _arguments(skill: Skill) -> Iterator[str]:
    if len(skill.arguments) > 1:
        yield f"The request should say which, such as {all_as_code(skill.arguments, ', ')}. If not, ask."


def _check(skill: Skill) -> Iterator[str]:
    if skill.check:
        step = skill.outline[skill.check - 1]
        yield f"Step {skill.check}, {as_code(step.command)}, shows whether the steps before it worked.{_printed(step)}"
    elif included := list(filter(step_keys.is_check, included_steps(skill))):
        yield f"In most runs the skills ran {all_as_code(included)}. See that each passes before you report success."
    else:
        yield "The runs share no step that checks the outcome. Confirm it before you report success."
    outward = max((number for number, step in enumerate(skill.outline, 1) if step.outward), default=0)
    if outward > (skill.check or 0):
        yield f"Nothing checks step {outward}, so read its own output.{_printed(skill.outline[outward - 1])}"


def _printed(step: SkillStep) -> str:
    return f" Most runs printed {all_as_code(step.prints)}." if step.prints else ""


def _run(run: SkillRun) -> str:
    turns = f"turns {run.first_turn} to {run.last_turn}" if run.last_turn > run.first_turn else f"turn {run.first_turn}"
    return f"- Session {as_code(run.session_id)}, {turns}"


def _failure(failure: SkillFailure) -> str:
    text = f"- {as_code(f'{failure.step}: {failure.error}')} ({count(failure.runs, 'run')})"
    if failure.cure:
        return f"{text}. What worked: {as_code(failure.cure)}"
    return (
        f"{text}. It never worked, so it is no step: ask the user whether it is needed"
        if failure.never_passed
        else text
    )


def _pitfall(pitfall: Pitfall) -> str:
    command, cure = (one_line(text, _EXAMPLE_CHARS) for text in (pitfall.failed_command, pitfall.cure))
    met = f"{as_code(command)} failed with {as_code(pitfall.error)} ({count(pitfall.sessions, 'session')})"
    return f"- {met}. What worked: {as_code(cure)}"
