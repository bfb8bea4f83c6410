"""The state of each hook, for `status` and for the end of `setup`."""

from agent_history_core import config, locations
from agent_history_core.frontends.hook.ledger import times_spoken
from agent_history_core.queries.status.types import HookState, Problem
from agent_history_core.sources.hooks import Occasion
from agent_history_core.sources.spec import HookTrust
from agent_history_mcp.setup.hook_survey import Survey

SWITCHED_OFF = "switched off"
_OUTDATED = "outdated"
_UNREADABLE = "unreadable"
_WORST_FIRST = (HookTrust.CHANGED, HookTrust.NEEDS_REVIEW, HookTrust.UNKNOWN, HookTrust.TRUSTED)


def states(survey: Survey) -> list[HookState]:
    """One for each occasion, which is what `[recall]` switches and what is counted."""
    recall = config.load(locations.config_path()).recall
    spoken = times_spoken(survey.index, survey.agent.name)
    found = [_state(survey, occasion, occasion in recall) for occasion in Occasion]
    for state in found:
        state.times_spoken = spoken[Occasion(state.occasion)]
    return found


def _state(survey: Survey, occasion: Occasion, is_wanted: bool) -> HookState:
    events = [event.name for event in survey.support.events if occasion in event.occasions]
    handlers = [handler for handler in survey.handlers if handler.event in events]
    standings = [survey.standing(handler) for handler in handlers]
    absent = [event.name for event in survey.missing if event.name in events]
    if survey.may_hide_ours():
        state, reason = _UNREADABLE, survey.fault
    elif not handlers:
        state, reason = "not installed", ""
    elif faults := [standing.fault for standing in standings if standing.fault]:
        state, reason = _UNREADABLE, faults[0]
    elif any(handler in survey.outdated for handler in handlers):
        state, reason = _OUTDATED, ""
    elif switches := [standing.switched_off_by for standing in standings if standing.switched_off_by]:
        state, reason = SWITCHED_OFF, switches[0]
    elif not is_wanted:
        state, reason = SWITCHED_OFF, "[recall]"
    elif absent:
        state, reason = "partly installed", f"no {' or '.join(absent)}"
    else:
        state, reason = "installed", ""
    trust = min((standing.trust for standing in standings if standing.trust), key=_WORST_FIRST.index, default=None)
    return HookState(survey.agent.name, occasion.value, events, state, reason, trust.value if trust else None)


def problems(survey: Survey, found: list[HookState]) -> list[Problem]:
    """A hook that the user left out or switched off is no problem."""
    title, paths = survey.agent.title, [str(survey.path)]
    if faults := [state.reason for state in found if state.state == _UNREADABLE]:
        return [Problem("hooks", f"{title}'s hooks cannot be read: {faults[0]}", "Mend that file.", paths)]
    if survey.outdated:
        message = f"the hooks in {title} run another installation, or read another index"
        return [Problem("hooks", message, "Run `agent-history setup`, unless you meant it so.", paths)]
    untrusted = (HookTrust.NEEDS_REVIEW, HookTrust.CHANGED)
    if any(state.trust in untrusted and state.state != SWITCHED_OFF for state in found):
        return [Problem("hook_trust", f"{title} skips the hooks until you trust them", survey.support.review, paths)]
    return []


def reminders(survey: Survey) -> list[str]:
    """What keeps hooks that are installed from speaking."""
    found = states(survey)
    lines = [f"{problem.message}. {problem.advice}" for problem in problems(survey, found) if not survey.outdated]
    for reason in dict.fromkeys(state.reason for state in found if state.state == SWITCHED_OFF):
        occasions = [state.occasion for state in found if state.reason == reason]
        lines.append(f"In {survey.agent.title}, {reason} switches these hooks off: {', '.join(occasions)}.")
    return lines
