"""What made a retry end otherwise than the failure: the steps before it, or the way in which it was run."""

from typing import NamedTuple

from agent_history_core.extract.causes import Cause
from agent_history_core.queries.common.curing.cure_types import CureKind
from agent_history_core.queries.common.curing.curing_edits import may_be_cured_by_an_edit
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.curing.remedies import remedies
from agent_history_core.queries.common.curing.retries import Match, Retry
from agent_history_core.sources.events import Kind, Message


class Difference(NamedTuple):
    """Its kind is None where the transcript does not show one."""

    kind: CureKind | None = None
    steps: tuple[Message, ...] = ()


def difference(failure: FailedRun, between: list[Message], retry: Retry, is_distant: bool) -> Difference:
    """`between` are the edits and commands before the retry. It is *distant* if other work or a new request is too."""
    same_work = retry.match is Match.SAME_WORK
    left_the_sandbox = same_work and retry.run.unsandboxed and not failure.run.unsandboxed
    if left_the_sandbox and failure.follows_from_a_refusal:
        return Difference("outside_sandbox")

    preparation = Message(Kind.COMMAND, retry.preparation)
    steps = remedies(failure, [*between, preparation], only_if_tied=is_distant)
    if steps and steps[-1] is preparation:
        return Difference("changed_command", tuple(steps[:-1]))
    if steps:
        return _with_remedies(failure, steps, retry)
    if may_be_cured_by_an_edit(failure, between):
        return Difference()

    adds_only_options = all(word.startswith(("+-", "-")) for word in retry.change)
    if left_the_sandbox and adds_only_options and failure.cause is not Cause.USAGE:
        return Difference("outside_sandbox")
    if retry.change:
        return Difference("changed_command")
    was_only_busy = same_work and failure.cause is Cause.BUSY and not between and not is_distant
    return Difference("retry" if was_only_busy else None)


def _with_remedies(failure: FailedRun, steps: list[Message], retry: Retry) -> Difference:
    """Beside edits, a change to the command counts only where the error is about how it was run."""
    if any(not word.startswith("+cd ") for word in retry.change):
        if failure.cause in (Cause.USAGE, Cause.BLOCKED):
            return Difference("changed_command")
        if failure.cause is Cause.MISSING:
            return Difference("changed_command", tuple(remedies(failure, steps, only_if_tied=True)))
    if any(step.kind is Kind.EDIT for step in steps):
        return Difference("edit", tuple(steps))
    runs_something_new = any(word[0] == "+" and not word.startswith(("+cd ", "+-")) for word in retry.change)
    return Difference("changed_command" if runs_something_new else "command", tuple(steps))
