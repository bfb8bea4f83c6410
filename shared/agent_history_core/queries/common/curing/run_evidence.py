"""What a run's result proves, where a pipe may hide its exit code and cut its output."""

import re

from agent_history_core.extract import entities, failures, shell
from agent_history_core.extract.causes import Cause, cause, has_a_place, is_a_verdict, is_an_assertion
from agent_history_core.extract.check_steps import check_steps
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import reports
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.sources.events import Message

_TRIMMERS = shell.word_set("head tail grep egrep rg sed awk wc cut")
_USUAL_LINES = 10  # that `head` and `tail` keep unless they are told otherwise
_NUMBER = re.compile(r"\d{1,9}")
_RAN_TESTS = re.compile(r"\b\d{1,6} pass|^\W{0,9}(?:PASS|pass\)|ok\s|✓)|\.(?:test|spec)\.\w{1,4}:$", re.MULTILINE)
_RAN_NOTHING = re.compile(
    r"no tests? (?:ran|to run|found|files found|matche)|\b(?:Ran|running|collected) 0 (?:test|item)", re.IGNORECASE
)
_PASSED_PACKAGE = re.compile(r"^ok\s(?!.*no tests to run)", re.MULTILINE)
_PASSED_SOME = re.compile(rf"{_PASSED_PACKAGE.pattern}|--- PASS|\b[1-9]\d{{0,6}} pass", re.MULTILINE)
_SAYS_IT_FAILED = re.compile(r"^\W{0,9}FAIL", re.MULTILINE)


def was_harmless(run: Message) -> bool:
    """Whether a run passed although it printed errors. A wrapper may exit with 0 whatever happened."""
    if not command_runs.passed(run) or _SAYS_IT_FAILED.search(run.output) or reports.failure_count(run):
        return False
    return command_runs.shows_success(run) or bool(_RAN_TESTS.search(run.output))


def works(failure: FailedRun, run: Message) -> bool:
    """Whether a run that does not show the error again proves that it is gone."""
    passed = command_runs.passed(run)
    if passed is False or _was_cut_short(run) or _says_it_failed(run) or _ran_nothing(run):
        return False
    if command_runs.is_in_the_background(run) and not command_runs.shows_success(run):
        return False
    if may_be_a_log_line(failure) and not _is_as_loud(failure.run, run):
        return False
    if passed:
        return bool(run.output) or not shell.only_looks(run.text)  # a look that finds nothing shows nothing
    if command_runs.found_nothing(run):
        return failure.cause is Cause.USAGE
    if run.exit_code is None:
        # It may not have ended. That it got under way is enough only where the failed one was turned away at once.
        got_under_way = bool(run.output) and not run.settled and not check_steps(run.text)
        was_turned_away = failure.is_about_the_command or failure.follows_from_a_refusal
        return (got_under_way and was_turned_away) or _got_further(failure.run, run)
    is_comparable = not failure.run.exit_code or _is_whole(run) or bool(failure.shell_complaint)
    return _would_show_the_error(failure, run) and is_comparable


def fails_differently(failure: FailedRun, run: Message) -> bool:
    """Whether a run that does not show the error again failed with another."""
    if command_runs.passed(run) is not False or command_runs.was_stopped(run) or may_be_a_log_line(failure):
        return False
    return bool(new_error(failure, run)) and _would_show_the_error(failure, run)


def new_error(failure: FailedRun, run: Message) -> str:
    """The line that best says what a run now fails with: one that the failure did not have, if there is one."""
    known = reports.signatures(failure.run)
    errors = [line for line in entities.errors(run) if not may_be_a_log_line(FailedRun(run, line))]
    errors.sort(key=lambda line: (failures.signature(line) in known, cause(line) is Cause.UNKNOWN))
    opening = run.output.strip().partition("\n")[0] if run.exit_code and not check_steps(run.text) else ""
    return next(iter(errors), opening)


def may_be_a_log_line(failure: FailedRun) -> bool:
    """Tests that pass print errors too, such as those that their stand-ins raise on purpose.

    A line is taken for the reason of a failure if it stands by one, and there are no more such lines than failures.
    """
    run = failure.run
    if not _could_be_logged(failure.error) or not _RAN_TESTS.search(run.output):
        return False
    candidates = [line for line in failure.errors if _could_be_logged(line) or is_an_assertion(line)]
    is_one_too_many = len(candidates) > max(1, reports.failure_count(run))
    return is_one_too_many or not reports.stands_by_a_failure(run.output, failure.signature)


def _could_be_logged(line: str) -> bool:
    return not (is_a_verdict(line) or is_an_assertion(line) or has_a_place(line) or "panic" in line)


def _is_as_loud(failure: Message, run: Message) -> bool:
    """Whether a run prints so much that it would have logged the line again."""
    return _is_whole(run) and 2 * len(run.output) >= len(failure.output)


def _says_it_failed(run: Message) -> bool:
    return bool(_SAYS_IT_FAILED.search(run.output))


def _ran_nothing(run: Message) -> bool:
    return bool(_RAN_NOTHING.search(run.output)) and not _PASSED_SOME.search(run.output)


def _got_further(failure: Message, run: Message) -> bool:
    """Whether a run shows success beyond the packages that passed before the failure too."""
    passed_before, passed_now = (len(_PASSED_PACKAGE.findall(one.output)) for one in (failure, run))
    return command_runs.shows_success(run) and (not passed_before or passed_now > passed_before)


def _trimming(run: Message) -> list[tuple[str, ...]]:
    return [(step.name, *step.words[1:]) for step in shell.steps(run.text)[1:] if step.name in _TRIMMERS]


def _kept_lines(trimmer: tuple[str, ...]) -> int:
    limit = _NUMBER.search(" ".join(trimmer))
    return int(limit[0]) if limit else _USUAL_LINES


def _line_count(run: Message) -> int:
    return run.output.rstrip("\n").count("\n") + 1


def _is_whole(run: Message) -> bool:
    """Whether nothing was filtered from its output, and it was too short to be cut."""
    return all(words[0] in ("head", "tail") and _line_count(run) < _kept_lines(words) for words in _trimming(run))


def _would_show_the_error(failure: FailedRun, run: Message) -> bool:
    """A run that ends at once in an error shows it however it is cut. Of several faults, a cut shows only some."""
    if _is_whole(run) or failure.shell_complaint:  # the shell's own words pass through no pipe
        return True
    if is_a_verdict(failure.error) and reports.shows_every_verdict(run):
        return True
    only_cut = all(words[0] in ("head", "tail") for words in _trimming(run))
    if only_cut:
        return failure.is_about_the_command and _is_whole(failure.run) and _line_count(failure.run) <= _line_count(run)
    return _trimming(run) == _trimming(failure.run)


def _was_cut_short(run: Message) -> bool:
    """Whether `head` ended its output before it could say how it went."""
    return any(words[0] == "head" and _line_count(run) >= _kept_lines(words) for words in _trimming(run)[-1:])
