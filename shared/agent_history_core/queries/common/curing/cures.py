"""What came of one failure: whether it was cured, and by which steps.

Only a retry is evidence. A cure is what lies between the last run that failed in the same way and the first that works.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.extract.go_aheads import is_go_ahead
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import run_evidence
from agent_history_core.queries.common.curing.cure_types import CureKind, Outcome
from agent_history_core.queries.common.curing.curing_edits import is_built_upon
from agent_history_core.queries.common.curing.differences import difference
from agent_history_core.queries.common.curing.failed_run import FailedRun, signatures
from agent_history_core.queries.common.curing.remedies import remedies
from agent_history_core.queries.common.curing.retries import Match, Retry, as_retry
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Kind, Message

_BLOCKS_AHEAD = 4
_NEAR = 6  # how many other commands may come before a retry that is still an answer to the failure
_REMARK_CHARS = 200
_SAME_BATCH_MILLISECONDS = 500


class Sequel(NamedTuple):
    """What came of a failure. Without a cure, `kind` and `steps` tell what changed the error or was tried in vain."""

    outcome: Outcome
    kind: CureKind | None = None
    steps: tuple[Message, ...] = ()  # the edits and commands before the retry that bear on the failure
    retry: Retry | None = None  # the one that shows the outcome
    passed: bool | None = None  # whether that, or a second try at it, was seen to pass
    words: tuple[str, ...] = ()  # what the agent said while it worked on the failure
    next_error: str = ""  # what the retry met once it was rid of this error
    was_harmless: bool = False  # the command that printed the error passed

    @property
    def retry_is_the_cure(self) -> bool:
        return self.kind in ("changed_command", "outside_sandbox", "retry")


def messages_after(history: History, ref: BlockRef, position: int) -> Iterator[Message]:
    """As many of the messages after one as may concern it. Later blocks are read only if they are reached."""
    yield from history.messages(ref.id)[position + 1 :]
    yield from history.shown(history.snapshot.blocks_after(ref, _BLOCKS_AHEAD))


def sequel_of(failure: FailedRun, later: Iterable[Message]) -> Sequel:
    """Follows a failure through the messages after it, to the end of the next turn at most."""
    if command_runs.plainly_passed(failure.run):
        return Sequel("unresolved", was_harmless=True)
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


class _Trail:
    """The work after a failure, taken message by message."""

    def __init__(self, failure: FailedRun) -> None:
        self.sequel = Sequel("unresolved")
        self._first_failure = failure
        self._failure = failure  # the latest run that showed the error
        self._steps: list[Message] = []
        self._helped: list[Message] = []  # those of the steps after which the run failed less badly
        self._first_words = self._latest_words = ""
        self._words_before: dict[int, str] = {}  # for each step, by its identity, what the agent said just before it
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
            self._take_words(message.text)
        elif message.kind is Kind.EDIT and not message.failed:
            self._take_step(message)
        elif message.kind is Kind.COMMAND:
            return self._take_command(message)
        return True

    def _take_command(self, run: Message) -> bool:
        retry = as_retry(self._failure, run)
        if retry and retry.change and _is_a_second_guess(self._failure.run, run):
            return False
        if retry and (self._is_near or not retry.change):
            return self._take_retry(retry)
        if not shell.only_looks(run.text) or command_runs.only_sets_up(run.text):
            self._other_commands += 1
            if not run.failed and not command_runs.was_stopped(run):
                self._take_step(run)
        return True

    def _take_words(self, text: str) -> None:
        self._latest_words = text
        if not (self._first_words or self._steps or self._other_commands):
            self._first_words = text

    def _take_step(self, step: Message) -> None:
        self._steps.append(step)
        self._words_before[id(step)], self._latest_words = self._latest_words, ""

    @property
    def _is_near(self) -> bool:
        return self._other_commands <= _NEAR

    def _take_retry(self, retry: Retry) -> bool:
        failure, run = self._failure, retry.run
        if self.sequel.outcome == "changed":
            return self._take_second_try(retry)
        if failure.recurs_in(run):
            return self._take_recurrence(retry)
        if run_evidence.works(failure, run):
            self.sequel = self._explained("cured", retry)
            return False
        if run_evidence.fails_differently(failure, run):
            return self._take_change(retry, run_evidence.new_error(failure, run))
        if command_runs.passed(run) is False:
            self.sequel = self.sequel._replace(retry=retry, passed=False)
        return True

    def _take_change(self, retry: Retry, next_error: str) -> bool:
        changed = self._explained("changed", retry)._replace(next_error=next_error)
        if changed.kind or retry.match is Match.SAME_WORK:
            self.sequel = changed
        return changed.kind == "changed_command"

    def _take_second_try(self, retry: Retry) -> bool:
        """A changed command that ran into something else is still the cure if it then works, with no edit between."""
        first_try = self.sequel.retry
        if first_try and first_try.change <= retry.change and run_evidence.works(self._failure, retry.run):
            self.sequel = self.sequel._replace(outcome="cured", passed=command_runs.passed(retry.run))
        return False

    def _take_recurrence(self, retry: Retry) -> bool:
        """What was tried is no part of the cure, unless it brought some progress."""
        failure = self._failure
        if command_runs.plainly_passed(retry.run):
            return False
        if reason := failure.new_reason(retry.run):
            return self._take_change(retry, reason)
        tried = remedies(failure, self._steps, only_if_tied=self._has_moved_on)
        new_tries = [step for step in tried if step not in self._helped]
        self.sequel = Sequel("unresolved", None, (*self.sequel.steps, *new_tries), retry, passed=False)
        if self._shows_progress(retry.run):
            self._helped = tried
        elif not self._helped:
            self._first_words = ""
        self._steps = list(self._helped)
        if retry.match is Match.SAME_WORK:
            self._failure = FailedRun(retry.run, self._failure.error)
        self._other_commands = 0
        return not failure.sums_up_other_trouble(retry.run)

    def _shows_progress(self, run: Message) -> bool:
        """Whether the error is now in fewer places, or fewer others came with it than ever before."""
        errors = signatures(run)
        has_fewer = errors < signatures(self._failure.run) and errors < signatures(self._first_failure.run)
        return has_fewer or self._failure.is_reported_less_in(run)

    def _explained(self, outcome: Outcome, retry: Retry) -> Sequel:
        plain_rerun = as_retry(self._first_failure, retry.run)
        if plain_rerun and not plain_rerun.change:  # a changed form failed too, and was given up
            retry = plain_rerun
        kind, steps = difference(self._failure, self._steps, retry, self._has_moved_on or not self._is_near)
        passed = command_runs.passed(retry.run)
        if not kind:
            return Sequel("unresolved" if outcome == "cured" else outcome, retry=retry, passed=passed)
        tried = [edit for edit in self.sequel.steps if edit not in steps]
        steps = (*(edit for edit in tried if any(is_built_upon(edit, step) for step in steps)), *steps)
        words = dict.fromkeys([self._first_words, self._announcement(steps)])
        return Sequel(outcome, kind, steps, retry, passed, () if kind == "retry" else tuple(filter(None, words)))

    def _announcement(self, steps: tuple[Message, ...]) -> str:
        """What the agent said just before the cure began."""
        if steps:
            return self._words_before[id(steps[0])]
        return "" if self._steps else self._latest_words


def _is_a_second_guess(failure: Message, run: Message) -> bool:
    """Whether a look was sent along with the one that failed, and so is no answer to its error."""
    return shell.only_looks(run.text) and 0 < failure.time <= run.time < failure.time + _SAME_BATCH_MILLISECONDS
