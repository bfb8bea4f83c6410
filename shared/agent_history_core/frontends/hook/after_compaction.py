"""After a compaction: this session's hand-off."""

from msgspec.structs import replace

from agent_history_core.caller import Caller
from agent_history_core.frontends.hook.facts import Fact, room_for
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.style import Style
from agent_history_core.queries.handoff.logic import handoff
from agent_history_core.queries.handoff.text import brief
from agent_history_core.queries.handoff.types import Check, Handoff, HandoffResult
from agent_history_core.sources.hooks import Occasion

_LEFT_TO_LESSONS = 600  # characters
_MAY_BE_BEHIND = "No daemon keeps the index current, so this session's latest turns may be missing."


def own_state(history: History, session: str, is_current: bool) -> HandoffResult | None:
    """None if the index does not have the session."""
    if not any(named.name == session for named in history.snapshot.sessions_beginning(session)):
        return None
    state = _without_output(handoff(history, Handoff(session_id=session), Caller()))
    if not is_current:
        state.notes.append(_MAY_BE_BEHIND)
    return state


def with_lessons(state: HandoffResult | None, lessons: list[Fact]) -> list[Fact]:
    """The model has lost the lessons too, and gets the chief ones again."""
    room = room_for(Occasion.COMPACTION) - (_LEFT_TO_LESSONS if lessons else 0)
    return [Fact("hand-off", brief(state, Style(agent=True), room)), *lessons] if state else lessons


def _without_output(state: HandoffResult) -> HandoffResult:
    """What programs printed, and what subagents reported of their reading, must not come back with authority."""

    def bare(check: Check | None) -> Check | None:
        return check and replace(check, output="")

    return replace(
        state,
        last_check=bare(state.last_check),
        later_check=bare(state.later_check),
        whole_suite=bare(state.whole_suite),
        failing=list(map(bare, state.failing)),
        also_listed=None,
        later_note=None,
        named_by_subagents=[],
    )
