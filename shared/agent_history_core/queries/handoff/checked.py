"""How the work was last checked."""

from typing import Any

from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.progress import checks
from agent_history_core.queries.handoff.timeline import Timeline
from agent_history_core.queries.handoff.types import Check

_LINE_CHARS = 200
_ENDING_CHARS = 120
_LISTED_FAILING = 3


def check_fields(timeline: Timeline) -> dict[str, Any]:
    """The fields of a `HandoffResult` that tell of tests, linters and builds."""
    messages = [message for message, _ in timeline.deeds]
    last = checks.last_check(messages)
    if not last:
        return {"last_check": None, "later_check": None, "failing": []}
    position = next(number for number, message in enumerate(messages) if message is last.run)
    later = checks.last_check(messages[position + 1 :])  # a linter or a build
    shown = [check.run for check in (last, later) if check]
    failing = [check for check in checks.still_failing(messages) if check.run not in shown]
    return {
        "last_check": _described(timeline, last),
        "later_check": _described(timeline, later) if later else None,
        "failing": [_described(timeline, check) for check in failing[-_LISTED_FAILING:]],
    }


def _described(timeline: Timeline, check: checks.Check) -> Check:
    ref = next(ref for message, ref in timeline.deeds if message is check.run)
    return Check(
        **timeline.place(ref),
        command=one_line(check.command, _LINE_CHARS),
        passed=check.passed,
        output="" if check.passed else one_line(_telling_output(check), _LINE_CHARS),
        edited_since=check.edited_since,
    )


def _telling_output(check: checks.Check) -> str:
    """Why it failed. Without a verdict, how its output ends, so that the reader can judge."""
    if check.passed is False:
        return check.reason
    words = " ".join(check.run.output[-4 * _ENDING_CHARS :].split())
    return words if len(words) <= _ENDING_CHARS else "…" + words[-_ENDING_CHARS:]
