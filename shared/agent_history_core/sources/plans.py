"""Plans as agents record them: to-do lists as JSON or as a Markdown checklist."""

import re
from typing import Any

from agent_history_core.sources.events import Plan, PlanStep, StepState
from agent_history_core.sources.values import json_object, mapping, string

_STATES = {
    "pending": StepState.PENDING,
    "in_progress": StepState.IN_PROGRESS,
    "completed": StepState.COMPLETED,
    "cancelled": StepState.CANCELLED,
    "deleted": StepState.CANCELLED,
}
_CHECKLIST_ITEM = re.compile(r"^[ \t]{0,20}[-*] ?\[([ xX])\] ?(.+)$", re.MULTILINE)


def step_state(status: Any) -> StepState | None:
    return _STATES.get(string(status))


def todo_list(items: Any, text_key: str) -> Plan | None:
    """A whole list of objects, each with its words and its `status`. Some models send it as JSON in a string."""
    if isinstance(items, str):
        items = json_object(f'{{"items": {items}}}').get("items")
    if not isinstance(items, list):
        return None
    steps = [PlanStep(string(item.get(text_key)), step_state(item.get("status"))) for item in map(mapping, items)]
    return Plan([step for step in steps if step.text])


def checklist(text: str) -> Plan | None:
    """A whole list of lines such as `- [x] Write the test`."""
    steps = [
        PlanStep(words.strip(), StepState.PENDING if mark == " " else StepState.COMPLETED)
        for mark, words in _CHECKLIST_ITEM.findall(text)
    ]
    return Plan(steps) if steps else None


def proposal(text: str) -> Plan | None:
    """A plan in prose."""
    return Plan(proposal=text.strip()) if text.strip() else None
