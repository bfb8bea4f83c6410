"""Claude Code's plans: a proposal, a to-do list that is written whole, and tasks that change one at a time."""

import re
from typing import Any

from agent_history_core.sources import plans
from agent_history_core.sources.events import Plan, PlanStep, StepState
from agent_history_core.sources.values import string

_HANDED_OVER = "Implement the following plan:"  # opens the session that carries out a plan with a cleared context
_AFTER_THE_PLAN = "\nIf you need specific details from before"
_CREATED = re.compile(r"Task #(\w{1,40}) created")


def in_call(tool: str, given: dict[str, Any]) -> Plan | None:
    if tool == "TodoWrite":
        return plans.todo_list(given.get("todos"), "content")
    if tool == "ExitPlanMode":
        return plans.proposal(string(given.get("plan")))
    subject = string(given.get("subject"))
    if tool == "TaskCreate":
        return Plan([PlanStep(subject, StepState.PENDING)], is_change=True)
    if tool == "TaskUpdate":
        step = PlanStep(subject, plans.step_state(given.get("status")), str(given.get("taskId", "")))
        return Plan([step], is_change=True)
    return None


def in_prompt(typed: str) -> Plan | None:
    if not typed.startswith(_HANDED_OVER):
        return None
    return plans.proposal(typed.removeprefix(_HANDED_OVER).partition(_AFTER_THE_PLAN)[0])


def created_task(reply: str) -> str:
    """The id that the reply to `TaskCreate` gives the task."""
    found = _CREATED.match(reply)
    return found[1] if found else ""
