"""What came of one failure: whether it was cured, and by which steps.

Only a retry is evidence. A cure is what lies between the last run that showed the error and the first that did not.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import arguments, curing_edits, effects, remedies, reports, run_evidence
from agent_history_core.queries.common.curing.cure_types import CureKind, Outcome
from agent_history_core.queries.common.curing.differences import difference
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.curing.retries import Match, Retry, as_retry, leaves_the_sandbox
from agent_history_core.queries.common.curing.work_since import WorkSince
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Kind, Message

BLOCKS_AHEAD = 4
_REMARK_CHARS = 200
_SAME_ERROR = 0.5  # the share of their words from which two errors may be one in two wordings


class Sequel(NamedTuple):
    """What came of a failure. Without a `kind`, the steps are all that was done, and none is claimed to have helped."""

    outcome: Outcome
    kind: CureKind | None = None
    steps: tuple[Message, ...] = ()  # the edits and commands before the retry that bear on the failure
    retry: Retry | None = None  # the one that shows the outcome
    passed: bool | None = None  # whether that, or a second try at it, was seen to pass
    words: tuple[str, ...] = ()  # what the agent said while it worked on the failure
    next_error: str = ""  # what the retry met once it was rid of this error
    was_harmless: bool = False  # the command that printed the error passed
    recurred: bool = False  # the retry showed the error again
    earlier_tries: tuple[Message, ...] = ()  # steps after which the error was still there. They may be needed too
    was_raced: bool = False  # the same program was started along with the failed one

    @property
    def retry_is_the_cure(self) -> bool:
        return self.kind in ("changed_command", "outside_sandbox", "retry")


def messages_after(history: History, ref: BlockRef, position: int) -> Iterator[Message]:
    """As many of the messages after one as may concern it. Later blocks are read only if they are reached."""
    yield from history.messages(ref.id)[position + 1 :]
    yield from history.shown(history.snapshot.blocks_after(ref, BLOCKS_AHEAD))


def sequel_of(failure: FailedRun, later: Iterable[Message], earlier: Sequence[Message] = ()) -> Sequel:
    """Follows a failure through the messages after it, to the end of the next turn at most."""
    if run_evidence.was_harmless(failure.run):
        return Sequel("unresolved", was_harmless=True)
    trail = _Trail(failure, earlier)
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


class _Trail:
    """The messages after a failure, taken one by one until a retry settles the outcome."""

    def __init__(self, failure: FailedRun, earlier: Sequence[Message]) -> None:
        self.sequel = Sequel("unresolved")
        self._first_failure = failure
        self._failure = failure  # the latest run that showed the error
        self._work = WorkSince(failure, earlier)
        self._tries: list[Message] = []  # the steps before that run
        self._helped: list[Message] = []  # those of them that brought progress
        self._prompts = 0
        self._may_be_gone = False  # a retry did not show the error, so no later step can be taken for its cure

    def take(self, message: Message) -> bool:
        """False once the outcome is settled."""
        self._prompts += message.kind is Kind.PROMPT and not self._first_failure.was_pending_at(message)
        if self._prompts > 1 or (message.kind is Kind.PROMPT and self._may_be_gone):
            return False
        if message.kind is Kind.COMMAND and (retry := self._as_retry(message)):
            return self._take_retry(retry)
        if message.switches or (message.kind is Kind.COMMAND and effects.switches_branch(message)):
            return False
        if message.kind is Kind.EDIT and not message.failed and curing_edits.silences_the_test(self._failure, message):
            return False
        steps_before = len(self._work.steps)
        self._work.take(message)
        is_a_step = len(self._work.steps) > steps_before
        return not (self._may_be_gone and is_a_step and self._changes_things(message))

    def _changes_things(self, step: Message) -> bool:
        return step.kind is Kind.EDIT or bool(remedies.bearing(self._failure, step))

    def _as_retry(self, run: Message) -> Retry | None:
        """A changed command is an answer to the error only if it came soon, and after the error could be read."""
        if self._work.was_sent_along(run):
            return None
        retry = as_retry(self._failure, run)
        is_too_late = retry and retry.change and not self._work.is_near and not leaves_the_sandbox(self._failure, run)
        return None if is_too_late else retry

    def _take_retry(self, retry: Retry) -> bool:
        failure, run = self._failure, retry.run
        if self.sequel.outcome == "changed":
            return self._take_second_try(retry)
        if failure.recurs_in(run):
            return self._take_recurrence(retry)
        if run_evidence.works(failure, run):
            self.sequel = self._explained("cured", retry)
            return False
        is_only_another_look = not (
            self._work.steps or retry.change or retry.preparation or leaves_the_sandbox(failure, run)
        )
        if is_only_another_look:
            return True
        if run_evidence.fails_differently(failure, run):
            return self._take_change(retry, run_evidence.new_error(failure, run))
        self._may_be_gone = True
        self.sequel = self._unexplained("unresolved", retry)
        return True

    def _take_change(self, retry: Retry, next_error: str) -> bool:
        self.sequel = self._explained("changed", retry)._replace(next_error=next_error)
        self._may_be_gone = True
        is_another_error = arguments.likeness(self._failure.error, next_error) < _SAME_ERROR
        return self.sequel.kind == "changed_command" and is_another_error

    def _take_second_try(self, retry: Retry) -> bool:
        """A changed command that ran into something else is still the cure if it then works, with no step between."""
        first_try = self.sequel.retry
        if first_try and first_try.change <= retry.change and run_evidence.works(self._failure, retry.run):
            self.sequel = self.sequel._replace(outcome="cured", passed=command_runs.passed(retry.run))
        return False

    def _take_recurrence(self, retry: Retry) -> bool:
        """What was tried is no part of the cure, unless it brought some progress."""
        failure, run = self._failure, retry.run
        if run_evidence.was_harmless(run):
            self.sequel = Sequel("unresolved")
            return False
        if failure.conflicts and run_evidence.fails_differently(failure, run):  # the next commit, in the same file
            return self._take_change(retry, run_evidence.new_error(failure, run))
        if reason := failure.new_reason(run):
            return self._take_change(retry, reason)
        self._helped += self._progress(retry)
        self.sequel = self._unexplained("unresolved", retry)._replace(passed=False, recurred=True)
        self._tries = list(self.sequel.steps)
        if retry.match is Match.SAME_WORK:
            self._failure = FailedRun(run, failure.error, failure.session_folder)
        self._work.begin_again(self._failure, run)
        self._may_be_gone = False
        return not failure.sums_up_other_trouble(run)

    def _progress(self, retry: Retry) -> list[Message]:
        """The steps after which the error is in fewer places, or fewer tests fail than ever before."""
        failure = self._failure
        steps = difference(failure, self._work.interval, retry).steps
        if failure.is_reported_less_in(retry.run):
            return list(steps)
        fewest = min(reports.failure_count(one.run) for one in (failure, self._first_failure))
        if reports.failure_count(retry.run) >= fewest:
            return []
        return [step for step in steps if step.kind is Kind.EDIT and curing_edits.may_have_helped(failure, step)]

    def _explained(self, outcome: Outcome, retry: Retry) -> Sequel:
        plain_rerun = as_retry(self._first_failure, retry.run)
        if plain_rerun and not plain_rerun.change:  # a changed form failed too, and was given up
            retry = retry._replace(change=frozenset())
        between = self._work.interval
        kind, steps = difference(self._failure, between, retry)
        if not kind:
            return self._unexplained("unresolved" if outcome == "cured" else outcome, retry)
        words = () if kind == "retry" else self._work.words_about(steps)
        built_upon = [tried for tried in self._tries if any(curing_edits.is_built_upon(tried, step) for step in steps)]
        needed = [tried for tried in self._tries if tried in self._helped or tried in built_upon]
        others = tuple(tried for tried in self._tries if tried not in needed and tried not in steps)
        passed = command_runs.passed(retry.run)
        return Sequel(
            outcome, kind, (*needed, *steps), retry, passed, words, earlier_tries=others, was_raced=between.was_raced
        )

    def _unexplained(self, outcome: Outcome, retry: Retry) -> Sequel:
        edits = curing_edits.relevant(self._failure, [step for step in self._work.steps if step.kind is Kind.EDIT])
        steps = [step for step in self._work.steps if step in edits or step.kind is Kind.COMMAND]
        steps = list(filter(self._changes_things, steps))
        return Sequel(outcome, None, (*self._tries, *steps), retry, command_runs.passed(retry.run))
