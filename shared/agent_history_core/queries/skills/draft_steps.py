"""The numbered steps of a draft."""

from collections.abc import Iterator
from itertools import takewhile

from agent_history_core.queries.skills.markup import all_as_code, as_block, as_code
from agent_history_core.queries.skills.statements import statements
from agent_history_core.queries.skills.types import Skill, SkillStep

_HOW_TO_FOLLOW = "Take the steps in order, and stop at the first that fails."
_ABOUT_FOLDERS = " Commands run in the project's folder, unless a step names another."
_ABOUT_PLACEHOLDERS = " Each `<placeholder>` has one meaning throughout; the examples are from past runs."
_ABOUT_VARIABLES = " A step that sets a variable must run in the same shell as the steps after it."


def steps_section(skill: Skill) -> list[str]:
    lines = [_how_to_follow(skill.outline), "", *_steps(skill)]
    if included := included_steps(skill):
        lines += ["", f"The skills did these themselves, so they are no further steps: {all_as_code(included, ', ')}."]
    return lines


def included_steps(skill: Skill) -> list[str]:
    return list(dict.fromkeys(name for step in skill.outline for name in step.includes))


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
        if step.after_go_ahead:
            text = f"{_gate(step, skill.outline[number:])} Then: {text}"
        indent = " " * len(marker)
        yield marker + text[0].upper() + text[1:]
        if step.question:
            yield f"{indent}- Before the go-ahead, a typical run showed:"
            yield from (f"{indent}  {line}".rstrip() for line in as_block(step.question))
        yield from (f"{indent}- {note}" for note in _notes(step, explained))
        if step.outward and not (is_approved or step.only_if_asked):
            yield f"{indent}- This may reach beyond this machine. Ask first, unless the request plainly calls for it"
        explained.update(step.examples)


def _gate(step: SkillStep, later: list[SkillStep]) -> str:
    """The files that the person had to ask for belong in the proposal that covers their edits."""
    covered = [step, *takewhile(lambda other: not other.after_go_ahead, later)]
    files = all_as_code(other.file for other in covered if other.asked_for)
    shown = "what you found and the changes that you propose" if step.file or files else "where things stand"
    first = f"Check what must change in {files}. " if files else ""
    return f"{first}Show the user {shown}, and wait for their go-ahead."


def _instruction(step: SkillStep, runs: int) -> str:
    text = _deed(step)
    if step.only_if_asked:
        text = f"Only if the user asks for this step itself, since it may reach beyond this machine: {text}"
    elif step.optional and not step.asked_for:
        text = f"Optional: {text}"
    where = f", all in {as_code(step.only_in)}" if step.only_in else ""
    return f"{text} ({step.runs} of {runs} runs{where})" if 0 < step.runs < runs else text


def _deed(step: SkillStep) -> str:
    if step.command:
        return as_code(step.command) + (f" in {as_code(step.folder)}" if step.folder else "")
    if step.to_do_list:
        return "make a to-do list of the work"
    if step.read:
        return f"read {as_code(step.read)}"
    if step.file:
        is_in_doubt = step.asked_for and step.optional
        return f"update {as_code(step.file)} if it needs it" if is_in_doubt else f"edit {as_code(step.file)}"
    call = f"use the skill {as_code(step.skill)}" if step.skill else f"call the tool {as_code(step.tool)}"
    return f"{call} with {as_code(step.arguments)}" if step.arguments else call


def _notes(step: SkillStep, explained: set[str]) -> Iterator[str]:
    if step.needs:
        yield f"First, in the same shell: {all_as_code(step.needs)}"
    if step.lines:
        yield f"Most runs added {all_as_code(step.lines)}"
    if step.changes:
        yield f"Work out the new version from the old one and the request: {all_as_code(step.changes, ', ')}"
    if step.precondition:
        nothing = "nothing but untracked files" if step.command.startswith("git status") else "nothing"
        yield f"Most runs printed {all_as_code(step.prints) or nothing}. If you see otherwise, stop and ask the user"
    elif constant := [line for line in step.prints if "<" not in line and not step.outward]:
        yield f"Most runs printed {all_as_code(constant)}"
    examples = [f"{as_code(name)} = {as_code(one)}" for name, one in step.examples.items() if name not in explained]
    if examples:
        yield f"For example, {', '.join(examples)}"
