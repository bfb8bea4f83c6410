"""What was forgotten, as text."""

from agent_history_core.queries.common.style import Style
from agent_history_core.queries.forget.types import ForgetResult


def render(result: ForgetResult, style: Style) -> str:
    if result.forgotten and result.only_copy:
        text = f"Forgot {result.source} session {result.session_id}. What no transcript has of it is gone for good."
    elif result.forgotten:
        text = f"Forgot {result.source} session {result.session_id}. Its transcript is untouched.\n"
        text += f"To undo: agent-history forget --undo {result.session_id}"
    else:
        text = f"Session {result.session_id} is no longer forgotten, and is indexed again if its transcript exists."
    return style.page(result, [style.lines(text)])
