"""What came of one occurrence of an error, as a result shows it."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

from agent_history_core.extract import failures, paths
from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing.cures import Sequel, messages_after, sequel_of
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.history import History
from agent_history_core.queries.fixes.diffs import shown_diffs
from agent_history_core.queries.fixes.occurrences import Occurrence, reported_lines
from agent_history_core.queries.fixes.types import Fix
from agent_history_core.sources.events import Kind, Message

_MOST_FILES = 20
_MOST_DIFFS = 6
_MOST_TRIES = 4
_LINE_CHARS = 300
_PERHAPS_NOT_NEEDED = "perhaps not needed: a parallel call may have caused the error, and had ended by then"
_VALUE = re.compile(r"=.*|\d+")  # of an option or a variable: two cures that differ only in it are one


class Traced(NamedTuple):
    """An occurrence, and what came of it."""

    occurrence: Occurrence
    failure: Message
    error: str
    sequel: Sequel


def trace(history: History, occurrence: Occurrence) -> Traced:
    failure = history.messages(occurrence.ref.id)[occurrence.position]
    error = _line_with(failure, occurrence.signature)
    later = messages_after(history, occurrence.ref, occurrence.position)
    if failure.kind is Kind.COMMAND:
        project = history.session(occurrence.ref.session).project
        earlier = history.messages(occurrence.ref.id)[: occurrence.position]
        sequel = sequel_of(FailedRun(failure, error, project), later, earlier)
    elif failure.kind is Kind.PROMPT:
        sequel = Sequel("unresolved", steps=_edits_in_answer(later))
    else:
        sequel = Sequel("unresolved")
    return Traced(occurrence, failure, error, sequel)


def _line_with(message: Message, signature: str) -> str:
    lines = reported_lines(message, " ".join(failures.error_codes(signature) or failures.telling_words(signature)))
    of_that_kind = (line for line in lines if signature in failures.error_kinds(line))  # such as a bare `KeyError`
    return next(chain((line for line in lines if failures.signature(line) == signature), of_that_kind), signature)


def _edits_in_answer(later: Iterable[Message]) -> tuple[Message, ...]:
    """No rerun shows what cured an error that the person pasted, but the turn's edits were made in answer to it."""
    turn = takewhile(lambda message: message.kind is not Kind.PROMPT, later)
    return tuple(message for message in turn if message.kind is Kind.EDIT and not message.failed)


def cure_key(history: History, traced: Traced) -> Hashable:
    """Equal for occurrences with one cure. One that has none equals no other."""
    sequel, ref = traced.sequel, traced.occurrence.ref
    if sequel.outcome != "cured" or not sequel.retry:
        return ref.id, traced.occurrence.position
    project = history.session(ref.session).project
    steps = frozenset(
        (paths.relative(step.path, project), step.text) if step.kind is Kind.EDIT else command_runs.identity(step.text)
        for step in sequel.steps
    )
    if sequel.kind != "changed_command":
        return sequel.kind, steps
    change = frozenset(_VALUE.sub("", word) for word in sequel.retry.change)
    return sequel.kind, steps, change, command_runs.identity(sequel.retry.preparation)


def as_fix(history: History, group: Sequence[Traced]) -> Fix:
    """The first of some occurrences that share a cure, with their count."""
    occurrence, failure, error, sequel = group[0]
    place = history.moment(occurrence.ref, occurrence.position, failure.time)
    edits = [step for step in sequel.steps if step.kind is Kind.EDIT]
    diffs = shown_diffs(edits, FailedRun(failure, error).names)
    steps = _steps(group[0], place["project"]) if sequel.kind else None
    is_cured = sequel.outcome == "cured"
    return Fix(
        **place,
        error=one_line(error, _LINE_CHARS),
        failed_command=one_line(failure.text, _LINE_CHARS) if failure.kind is Kind.COMMAND else None,
        commands=_commands(sequel),
        edited=list(dict.fromkeys(edit.path for edit in edits))[:_MOST_FILES],
        diffs=diffs[:_MOST_DIFFS],
        rerun_passed=sequel.passed,
        solution=_explanation(sequel.words),
        outcome=sequel.outcome,
        cure=steps if is_cured else None,
        cure_kind=sequel.kind if is_cured else None,
        changed_by=None if is_cured else steps,
        next_error=one_line(sequel.next_error, _LINE_CHARS) or None,
        rerun=_rerun(group[0]),
        recurred=sequel.recurred,
        earlier_tries=_briefly(_step(step, place["project"]) for step in sequel.earlier_tries)[-_MOST_TRIES:],
        harmless=sequel.was_harmless,
        diff_count=len(diffs),
        count=len(group),
        sessions=list(dict.fromkeys(traced.occurrence.ref.sid for traced in group)),
    )


def _steps(traced: Traced, project: str) -> str:
    """What cured or changed the error: each step on a line of its own, and each command whole."""
    sequel = traced.sequel
    lines = [_step(step, project) for step in sequel.steps]
    if sequel.kind == "retry":  # it has steps only if another call ran along with the failed one
        lines = [_with_remark(step.text.strip(), _PERHAPS_NOT_NEEDED) for step in sequel.steps]
    if sequel.retry and sequel.retry_is_the_cure:
        lines.append(_with_remark(sequel.retry.run.text.strip(), _how_it_ran(traced, sequel.retry.run)))
    return "\n".join(dict.fromkeys(lines))


def _step(step: Message, project: str) -> str:
    if step.kind is Kind.COMMAND:
        return _with_remark(step.text.strip(), "outside the sandbox" if step.unsandboxed else "")
    return f"{'Delete' if step.name == 'delete' else 'Edit'} {paths.relative(step.path, project)}"


def _briefly(steps: Iterable[str]) -> list[str]:
    return [one_line(step, _LINE_CHARS) for step in dict.fromkeys(steps)]


def _rerun(traced: Traced) -> str | None:
    retry = traced.sequel.retry
    return retry and _with_remark(one_line(retry.run.text, _LINE_CHARS), _how_it_ran(traced, retry.run))


def _how_it_ran(traced: Traced, run: Message) -> str:
    """What set a retry apart, though its text does not show it."""
    remarks = []
    if run.folder != traced.failure.folder:
        remarks.append(f"in {run.folder}" if run.folder else "in the session's folder")
    if run.unsandboxed and not traced.failure.unsandboxed:
        remarks.append("outside the sandbox")
    return ", ".join(remarks) or ("once more, unchanged" if traced.sequel.kind == "retry" else "")


def _with_remark(command: str, remark: str) -> str:
    """As a comment, so that the whole can be pasted. The end of a here-document must keep its line to itself."""
    separator = "\n" if "\n" in command else "  "
    return f"{command}{separator}# {remark}" if remark else command


def _commands(sequel: Sequel) -> list[str]:
    """The commands among the steps, and then the retry. Those of a cure are whole."""
    steps = [step.text.strip() for step in sequel.steps if step.kind is Kind.COMMAND]
    retry = [sequel.retry.run.text.strip()] if sequel.retry else []
    if sequel.outcome == "cured":
        return [*dict.fromkeys(steps), *retry]
    return _briefly(steps) + _briefly(retry)


def _explanation(words: Sequence[str]) -> str:
    """What the agent said first and last while it worked on the error."""
    if len(words) < 2:
        return gist("".join(words), 500)
    return f"{gist(words[0], 250)} … {gist(words[-1], 300)}"
