"""What came of one failure: whether it was cured, and by which steps.

Only a retry is evidence. A cure is what lies between the last run that failed in the same way and the first that works.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_history_core.extract import entities, failures, shell
from agent_history_core.extract.causes import Cause
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.cure_types import CureKind, Outcome
from agent_history_core.queries.common.failed_run import FailedRun
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.remedies import remedies
from agent_history_core.queries.common.requests_made import is_go_ahead
from agent_history_core.queries.common.retries import Match, Retry, as_retry
from agent_history_core.sources.events import Kind, Message

_BLOCKS_AHEAD = 4
_NEAR = 6  # how many other commands may come before a retry that is still an answer to the failure
_REMARK_CHARS = 200
_TRIMMERS = frozenset({"head", "tail", "grep", "egrep", "rg", "sed", "awk", "wc", "cut"})


class Sequel(NamedTuple):
    """What came of a failure. Without a cure, `kind` and `steps` tell what changed the error or was tried in vain."""

    outcome: Outcome
    kind: CureKind | None = None
    steps: tuple[Message, ...] = ()  # the edits and commands before the retry that bear on the failure
    retry: Retry | None = None  # the one that shows the outcome
    passed: bool | None = None  # whether that was seen to pass
    words: tuple[str, ...] = ()  # what the agent said while it worked on the failure

    @property
    def retry_is_the_cure(self) -> bool:
        return self.kind in ("changed_command", "outside_sandbox", "retry")


def messages_after(history: History, ref: BlockRef, position: int) -> Iterator[Message]:
    """As many of the messages after one as may concern it. Later blocks are read only if they are reached."""
    yield from history.messages(ref.id)[position + 1 :]
    yield from history.shown(history.snapshot.blocks_after(ref, _BLOCKS_AHEAD))


def sequel_of(failure: FailedRun, later: Iterable[Message]) -> Sequel:
    """Follows a failure through the messages after it, to the end of the next turn at most."""
    if _passed_in_spite_of_it(failure.run):
        return Sequel("unresolved")
    trail = _Trail(failure)
    remaining = iter(later)
    for message in remaining:
        if not trail.take(message):
            break
    sequel = trail.sequel
    if sequel.outcome == "cured" and sequel.kind in ("edit", "command"):
        return sequel._replace(words=sequel.words + _closing_remark(remaining))
    return sequel


def _closing_remark(later: Iterable[Message]) -> tuple[str, ...]:
    """A few words that end the turn, with no other command since the retry, are about it. A long summary is not."""
    answers = []
    for message in later:
        if message.kind is Kind.COMMAND:
            return ()
        if message.kind is Kind.PROMPT:
            break
        if message.kind is Kind.ANSWER:
            answers.append(message.text)
    return tuple(answers) if len(answers) == 1 and len(answers[0]) <= _REMARK_CHARS else ()


def _passed_in_spite_of_it(run: Message) -> bool:
    return bool(command_runs.passed(run)) and command_runs.shows_success(run)


class _Trail:
    """The work after a failure, taken message by message."""

    def __init__(self, failure: FailedRun) -> None:
        self.sequel = Sequel("unresolved")
        self._failure = failure
        self._steps: list[Message] = []
        self._words: list[str] = []
        self._prompts = 0
        self._has_moved_on = False  # the person asked for something else
        self._other_commands = 0

    def take(self, message: Message) -> bool:
        """False once the outcome is settled."""
        if self.sequel.outcome == "changed" and message.kind in (Kind.PROMPT, Kind.EDIT):
            return False
        if message.kind is Kind.PROMPT:
            self._prompts += 1
            self._has_moved_on = not is_go_ahead(message.text)
            return self._prompts < 2
        if message.kind is Kind.ANSWER:
            self._words.append(message.text)
        elif message.kind is Kind.EDIT and not message.failed:
            self._steps.append(message)
        elif message.kind is Kind.COMMAND:
            return self._take_command(message)
        return True

    def _take_command(self, run: Message) -> bool:
        retry = as_retry(self._failure, run)
        if retry and (self._is_near or not retry.change):
            return self._take_retry(retry)
        if not shell.only_looks(run.text):
            self._other_commands += 1
            if not run.failed:
                self._steps.append(run)
        return True

    @property
    def _is_near(self) -> bool:
        return self._other_commands <= _NEAR

    def _take_retry(self, retry: Retry) -> bool:
        failure, run = self._failure, retry.run
        if self.sequel.outcome == "changed":
            return self._take_second_try(retry)
        if failure.recurs_in(run):
            if _passed_in_spite_of_it(run):
                return False
            self._take_recurrence(retry)
        elif _may_be_a_log_line(failure) and not _would_show_the_error(failure.run, run):
            return False
        elif _works(failure.run, run):
            self.sequel = self._explained("cured", retry)
            return False
        elif _fails_differently(failure.run, run):
            self.sequel = self._explained("changed", retry)
            return self.sequel.kind == "changed_command"
        elif command_runs.passed(run) is False:
            self.sequel = self.sequel._replace(retry=retry, passed=False)
        return True

    def _take_second_try(self, retry: Retry) -> bool:
        """A changed command that ran into something else is still the cure if it then works as it is."""
        first_try = self.sequel.retry
        if first_try and first_try.change <= retry.change and _works(first_try.run, retry.run):
            self.sequel = self.sequel._replace(outcome="cured", retry=retry, passed=command_runs.passed(retry.run))
        return False

    def _take_recurrence(self, retry: Retry) -> None:
        """What was tried is no part of the cure, unless it was an edit that brought some progress."""
        tried = remedies(self._failure, self._steps, only_if_tied=self._has_moved_on)
        self.sequel = Sequel("unresolved", None, (*self.sequel.steps, *tried), retry, passed=False)
        if self._failure.is_just_like(retry.run):
            self._steps.clear()
            self._words.clear()
        else:
            self._steps = [step for step in self._steps if step.kind is Kind.EDIT]
        if retry.match is Match.SAME_WORK:
            self._failure = FailedRun(retry.run, self._failure.error)
        self._other_commands = 0

    def _explained(self, outcome: Outcome, retry: Retry) -> Sequel:
        kind, steps = self._difference(retry)
        if outcome == "cured" and not kind:
            outcome = "unresolved"
        words = tuple(self._words) if kind and not self._has_moved_on else ()
        return Sequel(outcome, kind, tuple(steps), retry, command_runs.passed(retry.run), words)

    def _difference(self, retry: Retry) -> tuple[CureKind | None, list[Message]]:
        """What made a retry end otherwise than the failure."""
        failure = self._failure
        same_work = retry.match is Match.SAME_WORK
        left_the_sandbox = same_work and retry.run.unsandboxed and not failure.run.unsandboxed
        if left_the_sandbox and failure.follows_from_a_refusal:
            return "outside_sandbox", []
        preparation = Message(Kind.COMMAND, retry.preparation)
        steps = remedies(failure, [*self._steps, preparation], only_if_tied=self._has_moved_on or not self._is_near)
        if steps and steps[-1] is preparation:
            return "changed_command", steps[:-1]
        only_options_differ = all(word.startswith(("+-", "-")) for word in retry.change)
        if left_the_sandbox and only_options_differ and not steps and failure.cause is not Cause.USAGE:
            return "outside_sandbox", []
        if _is_changed(failure, retry, steps):
            only_the_command = failure.cause in (Cause.USAGE, Cause.BLOCKED)
            return "changed_command", [] if only_the_command else remedies(failure, steps, only_if_tied=True)
        if steps:
            return "edit" if any(step.kind is Kind.EDIT for step in steps) else "command", steps
        nothing_came_between = same_work and not self._steps and not self._prompts
        return "retry" if nothing_came_between and failure.cause is Cause.BUSY else None, []


def _is_changed(failure: FailedRun, retry: Retry, steps: list[Message]) -> bool:
    """Whether the way in which a retry is written counts. Beside other remedies, a small change is chance."""
    if not steps:
        return bool(retry.change)
    more_than_its_folder = any(not word.startswith("+cd ") for word in retry.change)
    return more_than_its_folder and failure.cause in (Cause.USAGE, Cause.BLOCKED, Cause.MISSING)


def _may_be_a_log_line(failure: FailedRun) -> bool:
    """Tests that pass print errors too. Where others failed, a line that gives no cause may be one of those."""
    return failure.cause is Cause.UNKNOWN and command_runs.shows_success(failure.run) and len(failure.errors) > 1


def _trimming(run: Message) -> list[tuple[str, ...]]:
    return [step.words for step in shell.steps(run.text)[1:] if step.name in _TRIMMERS]


def _would_show_the_error(failure: Message, run: Message) -> bool:
    return _trimming(run) in ([], _trimming(failure))


def _works(failure: Message, run: Message) -> bool:
    """Where the exit code is hidden or unknown, output that would show the error must be free of trouble."""
    passed = command_runs.passed(run)
    if passed is not None:
        return passed and bool(run.output or not shell.only_looks(run.text))  # a look that finds nothing shows nothing
    if run.exit_code is None:  # a result that says no more than that it began is no evidence
        return bool(run.output) and (not run.settled or command_runs.shows_success(run))
    return _would_show_the_error(failure, run) and (not failure.exit_code or not run.output)


def _signatures(run: Message) -> set[str]:
    return set(map(failures.signature, entities.errors(run)))


def _fails_differently(failure: Message, run: Message) -> bool:
    if command_runs.passed(run) is not False or command_runs.was_stopped(run) or not run.output:
        return False
    return _would_show_the_error(failure, run) or bool(_signatures(run) - _signatures(failure) and failure.exit_code)
