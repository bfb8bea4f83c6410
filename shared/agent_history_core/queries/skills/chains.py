"""A workflow that calls one skill after another. What those skills do is theirs, and would be done twice as a step."""

from collections import defaultdict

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
        places = [(runs[run], place) for run, tries in sorted(column.tries.items()) for place in tries]
        within = {run: {_skill_at(runs[run], place) for place in tries} for run, tries in column.tries.items()}
        looks = all(actions[place].looks for actions, place in places)
        is_outside = 2 * sum(skills.isdisjoint(keys) for keys in within.values()) > len(runs)
        if column.key == ANY_EDIT:  # the work that the chain follows
            continue
        if not looks and (column.key in skills or _is_a_command_of_its_own(column.key) or is_outside):
            kept.append(column)
        else:
            for skill in skills:
                if 2 * sum(skill in keys for keys in within.values()) > len(runs):
                    included[skill].append(column.key.removeprefix(step_keys.TOOL))
    return kept, {skill: list(dict.fromkeys(keys)) for skill, keys in included.items()}


def _is_a_command_of_its_own(key: str) -> bool:
    return step_keys.is_distinctive(key) and not step_keys.is_call(key)


def _skill_at(actions: list[Action], place: int) -> str:
    """The last that was called since the person last spoke."""
    earlier = (
        action for action in reversed(actions[:place]) if action.dialogue.prompts == actions[place].dialogue.prompts
    )
    return next((action.keys[0] for action in earlier if action.keys[0].startswith(step_keys.SKILL)), "")
