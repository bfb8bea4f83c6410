"""What a retry's result proves, where a pipe may hide its exit code and cut its output."""

import re

from agent_history_core.extract import entities, failures, shell
from agent_history_core.extract.causes import Cause
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing.failed_run import FailedRun, signatures
from agent_history_core.sources.events import Message

_TRIMMERS = shell.word_set("head tail grep egrep rg sed awk wc cut")
_HEAD_LINES = 10  # unless it is told otherwise
_NUMBER = re.compile(r"\d{1,9}")


def works(failure: FailedRun, run: Message) -> bool:
    """Whether a run that does not show the error again proves that it is gone."""
    passed = command_runs.passed(run)
    if passed is False or _was_cut_short(run) or (_may_be_a_log_line(failure) and _trimming(run)):
        return False
    if passed:
        return bool(run.output) or not shell.only_looks(run.text)  # a look that finds nothing shows nothing
    if command_runs.found_nothing(run):
        return failure.cause is Cause.USAGE
    if run.exit_code is None:
        # It may not have ended. That it got under way is enough only where the failed one never did.
        got_under_way = bool(run.output) and not run.settled and failure.cause is not Cause.CODE
        return got_under_way or command_runs.shows_success(run)
    return _would_show_the_error(failure.run, run) and (not failure.run.exit_code or not run.output)


def fails_differently(failure: FailedRun, run: Message) -> bool:
    """Whether a run that does not show the error again failed with another."""
    if command_runs.passed(run) is not False or command_runs.was_stopped(run) or not run.output:
        return False
    has_a_new_error = bool(signatures(run) - signatures(failure.run))
    return _would_show_the_error(failure.run, run) or (has_a_new_error and bool(failure.run.exit_code))


def new_error(failure: FailedRun, run: Message) -> str:
    """The line that best says what a run now fails with: one that the failure did not have, if there is one."""
    known = signatures(failure.run)
    errors = sorted(entities.errors(run), key=lambda line: failures.signature(line) in known)
    return next(iter(errors), run.output.strip().rpartition("\n")[2])


def _may_be_a_log_line(failure: FailedRun) -> bool:
    """Tests that pass print errors too. Where some did, a line that gives no cause may be one of theirs."""
    return failure.cause is Cause.UNKNOWN and command_runs.shows_success(failure.run)


def _trimming(run: Message) -> list[tuple[str, ...]]:
    return [step.words for step in shell.steps(run.text)[1:] if step.name in _TRIMMERS]


def _would_show_the_error(failure: Message, run: Message) -> bool:
    return _trimming(run) in ([], _trimming(failure))


def _was_cut_short(run: Message) -> bool:
    """Whether `head` ended its output before it could say how it went."""
    last = "".join(" ".join(words) for words in _trimming(run)[-1:])
    if not last.startswith("head"):
        return False
    limit = _NUMBER.search(last)
    return run.output.count("\n") + 1 >= (int(limit[0]) if limit else _HEAD_LINES)
