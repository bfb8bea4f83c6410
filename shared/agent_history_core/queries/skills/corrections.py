"""What the person had to ask for: a file that a run left out, or another form of a step."""

import re
from collections.abc import Iterator

from agent_history_core.extract import paths
from agent_history_core.extract.file_names import file_names
from agent_history_core.queries.common.lessons.lesson_types import Rule
from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.actions import Action
from agent_history_core.queries.skills.request_words import names_file, terms_in
from agent_history_core.queries.skills.types import SkillCorrection, SkillStep

_MOST_FILES = 3
_FORBIDS = re.compile(r"\b(?:never|not|don['\u2019]?t|stop|leave|revert|undo|avoid)\b", re.IGNORECASE)
_REMINDS = re.compile(r"\b(?:forg[eo]t\w*|miss\w*|without|didn['\u2019]?t|did not)\b", re.IGNORECASE)
_WANTS_A_CHANGE = re.compile(r"\b(?:updat|edit|bump|add|chang|miss|forg[eo]t)", re.IGNORECASE)


def _forbids(words: str) -> bool:
    return bool(_FORBIDS.search(words)) and not _REMINDS.search(words)


def files_asked_for(runs: list[list[Action]]) -> dict[str, str]:
    """By an edit's key, the remark that named its file before a run first changed it."""
    found: dict[str, str] = {}
    for actions in runs:
        first_edits = {action.keys[0]: action for action in reversed(actions) if step_keys.is_edit(action.keys[0])}
        for key, edit in sorted(first_edits.items()):
            for remark in edit.dialogue.remarks:
                if names_file(remark, key.removeprefix(step_keys.EDIT)) and not _forbids(remark):
                    found.setdefault(key, remark)
    return dict(list(found.items())[:_MOST_FILES])


def steps_of_rules(rules: list[Rule], steps: list[SkillStep]) -> list[SkillStep]:
    """For the files that a rule wants kept up, and that no step has."""
    wanted = {
        name: rule.quote
        for rule in reversed(rules)
        if _WANTS_A_CHANGE.search(rule.quote) and not _forbids(rule.quote)
        for name in file_names(rule.quote, _MOST_FILES)
        if not any(paths.ends_with(step.file, name) or name in step.command for step in steps)
    }
    return [SkillStep(file=name, runs=0, optional=True, asked_for=wanted[name]) for name in sorted(wanted)][
        :_MOST_FILES
    ]


def corrected_forms(tries: list[Action]) -> Iterator[SkillCorrection]:
    """Where a command had worked, the person spoke of it, and it was run again in another way."""
    working = [action for action in tries if action.statement and not action.failed]
    if len(working) < 2:
        return
    first, last = working[0], working[-1]
    remark = last.dialogue.remark
    is_another_form = (first.words, first.folder) != (last.words, last.folder)
    is_about_it = not terms_in(remark).isdisjoint(terms_in(" ".join([first.folder, *first.words])))
    if is_another_form and is_about_it and last.dialogue.prompts > first.dialogue.prompts:
        yield SkillCorrection(remark, " ".join(last.words), last.folder)
