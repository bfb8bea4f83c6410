"""One failure, and what came of it. Following it takes milliseconds, so what a lesson needs of that is kept."""

from functools import cached_property, partial
from typing import NamedTuple

from agent_history_core.extract.causes import Cause, cause
from agent_history_core.extract.check_steps import check_steps
from agent_history_core.extract.symptoms import misread_word
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.index.store import fingerprints
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing.cures import BLOCKS_AHEAD, Sequel, messages_after, sequel_of
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.changes import workaround_in
from agent_history_core.queries.common.lessons.durability import is_turned_away
from agent_history_core.queries.common.lessons.misread_words import respelling
from agent_history_core.queries.common.lessons.near_retries import near_retry
from agent_history_core.queries.common.lessons.workarounds import Workaround, working_part
from agent_history_core.queries.common.memory import Era, Memory, PackedMemory
from agent_history_core.sources.events import Kind


class _Followed(NamedTuple):
    sequel: Sequel
    workaround: Workaround | None
    is_doubtful: bool = False


class Findings(NamedTuple):
    """What came of a failure, without the messages that show it."""

    cause: Cause
    program: str  # the first that is suspected
    was_harmless: bool
    is_cured: bool
    took_an_edit: bool
    workaround: Workaround | None = None  # the fields below are set only with one
    is_doubtful: bool = False  # see `near_retries`
    has_passed: bool = False  # the very command that is quoted was seen to pass
    got_further: bool = False  # the retry was accepted, even if it then met something else, such as a red test
    was_raced: bool = False
    suits_any_project: bool = False
    suspects: tuple[str, ...] = ()  # the names of the steps that the error may have come from
    working_suspects: tuple[str, ...] = ()  # those that do more than look
    short_command: str = ""


_FINDINGS = PackedMemory(2 << 20, Findings)
_FAILED_DESPITE = Memory[bool](1 << 18, lambda _: 200)


class Encounter:
    """A failure in one request's snapshot. Its messages are read only if the findings are new, or do not suffice."""

    def __init__(self, history: History, era: Era, row: SymptomRow, family: str) -> None:
        self.row, self.family = row, family
        self._history, self._era = history, era
        self._folder = history.session(row.ref.session).project
        blocks = fingerprints.of_blocks_from(history.snapshot, row.ref, BLOCKS_AHEAD)
        self._inputs = hash((blocks, row.position, row.key, self._folder))
        self.findings = _FINDINGS.recall(era, self._inputs, self._find)

    @cached_property
    def failure(self) -> FailedRun:
        return FailedRun(self._history.messages(self.row.ref.id)[self.row.position], self.row.line, self._folder)

    @property
    def sequel(self) -> Sequel:
        return self._followed.sequel

    def failed_despite(self, workaround: Workaround) -> bool:
        """Whether the error came although the workaround was used, at the first try or in answer to the error."""
        key = hash((self._inputs, workaround))
        return _FAILED_DESPITE.recall(self._era, key, lambda: self._has_tried(workaround))

    def _has_tried(self, workaround: Workaround) -> bool:
        if workaround.is_used_in(self.failure.run):
            return True
        sequel = self.sequel
        in_vain = [*sequel.earlier_tries, *(sequel.steps if sequel.recurred else ())]
        tried = {working_part(run.text) for run in in_vain}
        if workaround.before and tried.issuperset(workaround.before):
            return True
        return sequel.recurred and sequel.retry is not None and workaround.is_used_in(sequel.retry.run)

    @cached_property
    def _followed(self) -> _Followed:
        row, failure = self.row, self.failure
        later = partial(messages_after, self._history, row.ref, row.position)
        if respelt := respelling(failure, later()):
            return _Followed(Sequel("cured", respelt.kind, passed=True), respelt)
        sequel = sequel_of(failure, later(), self._history.messages(row.ref.id)[: row.position])
        near = None if sequel.kind or sequel.was_harmless else near_retry(failure, later())
        sequel = near or sequel
        found = workaround_in(failure, sequel)
        if found and sequel.retry and sequel.outcome != "cured" and is_turned_away(sequel.retry.run, found, row.key):
            found = None
        return _Followed(sequel, found, is_doubtful=bool(near))

    def _find(self) -> Findings:
        failure, (sequel, workaround, is_doubtful) = self.failure, self._followed
        findings = Findings(
            cause=failure.cause,
            program=next((step.program for step in failure.suspects), ""),
            was_harmless=sequel.was_harmless,
            is_cured=sequel.outcome == "cured",
            took_an_edit=any(step.kind is Kind.EDIT for step in sequel.steps),
        )
        if workaround is None:
            return findings
        return findings._replace(
            workaround=workaround,
            is_doubtful=is_doubtful,
            has_passed=bool(command_runs.passed(sequel.retry.run) if sequel.retry else sequel.passed),
            got_further=cause(sequel.next_error) not in (Cause.USAGE, Cause.MISSING),
            was_raced=sequel.was_raced,
            suits_any_project=_suits_any_project(failure, workaround),
            suspects=tuple(step.name for step in failure.suspects),
            working_suspects=tuple(step.name for step in failure.suspects if not step.looks),
            short_command=_short_command(failure),
        )


def _suits_any_project(failure: FailedRun, workaround: Workaround) -> bool:
    """Whether it is the shell or the sandbox that objects, and the workaround uses nothing of a project's."""
    is_missing = failure.shell_complaint.startswith("command not found")
    lacks_a_wrapper = is_missing and bool(workaround.dropped) and not workaround.added
    is_the_sandboxs = workaround.kind == "outside_sandbox" and failure.follows_from_a_refusal
    return bool(misread_word(failure.error)) or lacks_a_wrapper or is_the_sandboxs


def _short_command(failure: FailedRun) -> str:
    """A check with the words that start it, or else a program with its subcommands."""
    if not failure.suspects:
        return ""
    step = failure.suspects[0]
    tools = [check.tool for check in check_steps(failure.run.text) if check.step == step and check.tool in step.words]
    return " ".join(step.words[: step.words.index(tools[0]) + 1]) if tools else step.name
