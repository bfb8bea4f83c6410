"""A workflow that calls one skill after another. What those skills do is theirs, and would be done twice as a step."""

from collections import defaultdict

from agent_history_core.extract import paths
from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.actions import ANY_EDIT, Action
from agent_history_core.queries.skills.alignment import Column


def folded(runs: list[list[Action]], columns: list[Column]) -> tuple[list[Column], dict[str, list[str]]]:
    """The steps that remain, and by a skill's key, those that most runs took in following it."""
    skills = {column.key for column in columns if column.key.startswith(step_keys.SKILL)}
    if len(skills) < 2:
        return columns, {}
    included = defaultdict(list)
    kept = []
    for column in columns:
        within = [{_skill_at(runs[run], place) for place in tries} for run, tries in column.tries.items()]
        looks = all(runs[run][place].looks for run, tries in column.tries.items() for place in tries)
        is_outside = 2 * sum(map(skills.isdisjoint, within)) > len(runs)
        is_a_step = column.key in skills or _is_a_command_of_its_own(column.key) or is_outside
        if column.key == step_keys.TO_DO or (is_a_step and not looks and column.key != ANY_EDIT):
            kept.append(column)
        elif name := _name(column.key, column.uses(runs)[min(column.places)]):
            for skill in skills:
                if 2 * sum(skill in keys for keys in within) > len(runs):
                    included[skill].append(name)
    return kept, {skill: list(dict.fromkeys(keys)) for skill, keys in included.items()}


def _name(key: str, use: Action) -> str:
    """Without one machine's folders. Empty for a look that only its arguments would tell from others."""
    if use.looks and use.reads:
        return f"read {paths.file_name(use.reads)}"
    return "" if use.looks and use.step and use.step.name == use.step.program else step_keys.plain_name(key)


def _is_a_command_of_its_own(key: str) -> bool:
    return step_keys.is_distinctive(key) and not step_keys.is_call(key)


def _skill_at(actions: list[Action], place: int) -> str:
    """The last that was called since the person last spoke."""
    earlier = (
        action for action in reversed(actions[:place]) if action.dialogue.prompts == actions[place].dialogue.prompts
    )
    return next((action.keys[0] for action in earlier if action.keys[0].startswith(step_keys.SKILL)), "")
