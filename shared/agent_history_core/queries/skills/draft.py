"""A suggestion as a SKILL.md. Whatever comes from a transcript is shown as code or as a quotation."""

import json
import re
from collections.abc import Iterator

from agent_history_core.extract import failures
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.lessons.lesson_types import Pitfall
from agent_history_core.queries.common.style import code, count
from agent_history_core.queries.skills.statements import statements
from agent_history_core.queries.skills.types import Skill, SkillFailure, SkillRun, SkillStep

_EXAMPLE_CHARS = 240
_HOW_TO_FOLLOW = "Take the steps in order, and stop at the first that fails."
_ABOUT_FOLDERS = " Commands run in the project's folder, unless a step names another."
_ABOUT_PLACEHOLDERS = " Each `<placeholder>` has one meaning throughout; the examples are from past runs."
_ABOUT_VARIABLES = " A step that sets a variable must run in the same shell as the steps after it."


def _as_code(text: str) -> str:
    return code(re.sub(r"[\r\n]+", " ", text))


def _as_quotation(text: str) -> str:
    return f'"{one_line(text, _EXAMPLE_CHARS * 2)}"'


def _as_block(text: str) -> list[str]:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return [f"{fence}text", *text.splitlines(), fence]


def draft(skill: Skill) -> str:
    front = ["---", f"name: {skill.slug}", f"description: {_as_yaml(skill.description)}", "---"]
    setbacks = [setback for setback in skill.setbacks if not _is_among(setback, skill.pitfalls or [])]
    sections = {
        "When to use": [f"- {line}" for line in (*skill.when_to_use, *_existing_command(skill))],
        "What the user has said about it": [f"- {_as_quotation(rule.quote)}" for rule in skill.rules or ()],
        "Steps": [_how_to_follow(skill.outline), "", *_steps(skill)],
        "Check": [_check(skill)],
        "Pitfalls": [*map(_failure, setbacks), *map(_pitfall, skill.pitfalls or ())],
        "Drawn from": list(map(_run, skill.runs)),
    }
    body = [line for name, lines in sections.items() if lines for line in ("", f"## {name}", "", *lines)]
    return "\n".join([*front, "", f"# {skill.title}", *body, ""])


def _is_among(setback: SkillFailure, pitfalls: list[Pitfall]) -> bool:
    return any(
        failures.signature(pitfall.error) in setback.error or pitfall.cure == setback.cure for pitfall in pitfalls
    )


def _as_yaml(text: str) -> str:
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)


def _existing_command(skill: Skill) -> Iterator[str]:
    if skill.existing_command:
        yield (
            f"A command {_as_code(skill.existing_command)} already exists, and this records what its runs did."
            " Where the user types it, follow the command. What it lacks of this is worth adding to it."
        )
    if len(skill.arguments) > 1:
        yield f"The request should say which, such as {' or '.join(map(_as_code, skill.arguments))}. If not, ask."


def _how_to_follow(steps: list[SkillStep]) -> str:
    commands = [step.command for step in steps if step.command]
    sets_variables = any(statement.assigns for command in commands for statement in statements(command))
    remarks = {
        _ABOUT_FOLDERS: bool(commands),
        _ABOUT_PLACEHOLDERS: any(step.examples for step in steps),
        _ABOUT_VARIABLES: sets_variables,
    }
    return _HOW_TO_FOLLOW + "".join(remark for remark, applies in remarks.items() if applies)


def _steps(skill: Skill) -> Iterator[str]:
    explained: set[str] = set()  # placeholders
    is_approved = False
    for number, step in enumerate(skill.outline, 1):
        is_approved |= step.after_go_ahead
        marker, text = f"{number}. ", _instruction(step, len(skill.runs))
        indent = " " * len(marker)
        yield marker + text[0].upper() + text[1:]
        if step.question:
            yield f"{indent}- Before the go-ahead, a typical run showed:"
            yield from (f"{indent}  {line}".rstrip() for line in _as_block(step.question))
        yield from (f"{indent}- {note}" for note in _notes(step, explained))
        if step.outward and not (is_approved or step.only_if_asked):
            yield f"{indent}- This may reach beyond this machine. Ask first, unless the request plainly calls for it"
        explained.update(step.examples)


def _instruction(step: SkillStep, runs: int) -> str:
    text = _deed(step)
    if step.only_if_asked:
        text = f"Only if the user asks for this step itself, since it may reach beyond this machine: {text}"
    elif step.optional and not step.asked_for:
        text = f"Optional: {text}"
    if step.after_go_ahead:
        shown = "what you found and the changes that you propose" if step.file else "where things stand"
        text = f"Show the user {shown}, and wait for their go-ahead. Then: {text}"
    where = f", all in {_as_code(step.only_in)}" if step.only_in else ""
    return f"{text} ({step.runs} of {runs} runs{where})" if 0 < step.runs < runs else text


def _deed(step: SkillStep) -> str:
    if step.command:
        return _as_code(step.command) + _in_folder(step.folder)
    if step.file:
        is_in_doubt = step.asked_for and step.optional
        return f"check {_as_code(step.file)}, and update it if needed" if is_in_doubt else f"edit {_as_code(step.file)}"
    call = f"use the skill {_as_code(step.skill)}" if step.skill else f"call the tool {_as_code(step.tool)}"
    return f"{call} with {_as_code(step.arguments)}" if step.arguments else call


def _in_folder(folder: str) -> str:
    return f" in {_as_code(folder)}" if folder else ""


def _notes(step: SkillStep, explained: set[str]) -> Iterator[str]:
    if step.correction:
        form = _as_code(step.correction.command) + (_in_folder(step.correction.folder) or " in the project's folder")
        yield f"Also run the corrected form, {form}: the user said {_as_quotation(step.correction.quote)}"
    if step.asked_for:
        yield f"The user had to ask: {_as_quotation(step.asked_for)}"
    if step.needs:
        yield f"First, in the same shell: {' and '.join(map(_as_code, step.needs))}"
    if step.lines:
        yield f"Most runs added {' and '.join(map(_as_code, step.lines))}"
    if step.changes:
        yield f"Work out the new version from the old one and the request: {', '.join(map(_as_code, step.changes))}"
    if constant := [line for line in step.prints if "<" not in line]:
        yield f"Most runs printed {' and '.join(map(_as_code, constant))}"
    if step.includes:
        yield f"In following it, most runs came to {', '.join(map(_as_code, step.includes))}"
    examples = [f"{_as_code(name)} = {_as_code(one)}" for name, one in step.examples.items() if name not in explained]
    if examples:
        yield f"For example, {', '.join(examples)}"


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
    if failure.cure:
        return f"{text}. What worked: {_as_code(failure.cure)}"
    return (
        f"{text}. It never worked, so it is no step: ask the user whether it is needed"
        if failure.never_passed
        else text
    )


def _pitfall(pitfall: Pitfall) -> str:
    command, cure = (one_line(text, _EXAMPLE_CHARS) for text in (pitfall.failed_command, pitfall.cure))
    met = f"{_as_code(command)} failed with {_as_code(pitfall.error)} ({count(pitfall.sessions, 'session')})"
    return f"- {met}. What worked: {_as_code(cure)}"
