"""A line on the work that a project's latest session left unfinished."""

from agent_history_core.caller import Caller
from agent_history_core.extract.text import one_line
from agent_history_core.frontends.hook.facts import Fact
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons import phrases
from agent_history_core.queries.common.style import code, count
from agent_history_core.queries.handoff.logic import handoff
from agent_history_core.queries.handoff.types import Handoff, HandoffResult

_GOAL_CHARS = 110
_STEP_CHARS = 80


def unfinished_work(history: History, last: SessionRow) -> list[Fact]:
    """Edits that no commit took are no sign by themselves, since many people commit by hand."""
    state = handoff(history, Handoff(session_id=last.sid), Caller())
    if state.last_folder or not (signs := _signs_of_more_to_do(state)):  # it may have gone on in another checkout
        return []
    if state.uncommitted_count:
        signs.append(f"in all it left {count(state.uncommitted_count, 'edited file')} uncommitted")
    session = f"{state.source} session {phrases.short_id(state.session_id)} ({(state.updated or 'undated')[:10]})"
    subject = f'Unfinished: the latest work here, {session}, was on "{one_line(state.goal, _GOAL_CHARS)}"'
    text = f"{'; '.join([subject, *signs])}."
    return [Fact(f"unfinished {last.sid}", text)]


def _signs_of_more_to_do(state: HandoffResult) -> list[str]:
    """A check that failed some turns ago, or a missing last word after one that passed, is no such sign."""
    signs = []
    plan, check, ending = state.plan, state.last_check, state.ending
    if plan and plan.left and not plan.is_outdated and not plan.predates_goal:
        first = one_line(plan.left[0], _STEP_CHARS)
        signs.append(f'its plan had {count(len(plan.left), "step")} left, first "{first}"')
    is_checked = check is not None and ending is not None and check.turn == ending.turn and not check.edited_since
    was_at_work = bool(state.uncommitted_count or (ending and not ending.finished))  # and did not only report
    if check and is_checked and was_at_work and check.passed is False and not check.committed_since:
        signs.append(f"its last check, {code(one_line(check.command, _STEP_CHARS))}, failed")
    if ending and not ending.finished and (signs or (state.uncommitted_count and (not check or check.edited_since))):
        signs.append("its last turn had no closing answer")
    return signs
