"""What followed one occurrence of an error: the edits, the commands, and whether it then passed."""

from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.extract import entities, failures, shell
from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.history import History
from agent_history_core.queries.fixes.types import Diff, Fix
from agent_history_core.sources.events import Kind, Message

_BLOCKS_AHEAD = 4
_SHOWN_COMMANDS = 6
_UNPROVEN_STEPS = 4
_DIFF_LINES = 8


class Occurrence(NamedTuple):
    """A message that shows the error."""

    ref: BlockRef
    position: int
    signatures: dict[str, float]  # those of the query's that it shows, with their weights

    @property
    def weight(self) -> float:
        return round(sum(self.signatures.values()), 6)


class _Counts(NamedTuple):
    """How much had been done at some moment."""

    edits: int
    commands: int
    answers: int


def line_with(message: Message, signature: str) -> str:
    """The message's line that holds all the telling words of a signature, if there is one."""
    can_show_an_error = message.kind in (Kind.COMMAND, Kind.PROMPT) or (message.kind is Kind.TOOL and message.failed)
    if not can_show_an_error:
        return ""
    words = set(failures.telling_words(signature))
    longest = max(words, key=lambda word: (len(word), word))
    lines = [line for line in entities.errors(message) if longest in line.lower()]
    if message.failed and (len(words) > 1 or len(longest) > 8):  # any line of a failed run may be the error
        lines += [line for line in message.output.split("\n") if longest in line.lower()][:20]
    for line in lines:
        if words <= set(failures.telling_words(failures.signature(line))):
            return line.strip()
    return ""


class _FollowUp:
    """The work after a failure, gathered message by message."""

    def __init__(self, failure: Message, occurrence: Occurrence) -> None:
        self.edits: list[Message] = []
        self.commands: list[str] = []
        self.answers: list[str] = []
        self.passed: bool | None = None
        self._failure, self._occurrence = failure, occurrence
        self._at_end_of_turn: _Counts | None = None
        self._after_first_steps: _Counts | None = None

    def take(self, message: Message) -> bool:
        """False once the messages no longer concern the failure."""
        if self._after_first_steps is None and len(self.edits) + len(self.commands) >= _UNPROVEN_STEPS:
            self._after_first_steps = self._counts()
        if message.kind is Kind.PROMPT:
            # The work may go on in the next turn, but only a passing rerun there shows that it was about this.
            if self.passed or self._at_end_of_turn or not self._failure.output:
                return False
            self._at_end_of_turn = self._counts()
        elif message.kind is Kind.ANSWER:
            self.answers.append(message.text)
        elif message.kind is Kind.EDIT and not message.failed and not self.passed:
            self.edits.append(message)
        elif message.kind is Kind.COMMAND and not self.passed:
            self._take_command(message)
        return True

    def drop_what_is_unproven(self) -> None:
        if self._at_end_of_turn and not self.passed:
            self._keep(self._at_end_of_turn)
        nothing_shows_where_the_fix_ended = self.passed is None and self._failure.kind is Kind.COMMAND
        if nothing_shows_where_the_fix_ended and (first_steps := self._after_first_steps):
            self._keep(first_steps._replace(answers=first_steps.answers + 1))

    def _take_command(self, run: Message) -> None:
        failure = self._failure
        if failure.kind is Kind.COMMAND and command_runs.is_rerun(failure, run):
            # Where the exit code never showed the failure, only the error's absence shows the fix.
            still_fails = not failure.exit_code and self._shows_the_error(run)
            self.passed = False if still_fails else command_runs.passed(run)
        if self.passed or not shell.only_looks(run.text):
            self.commands.append(run.text)

    def _shows_the_error(self, run: Message) -> bool:
        return any(failures.signature(line) in self._occurrence.signatures for line in entities.errors(run))

    def _counts(self) -> _Counts:
        return _Counts(len(self.edits), len(self.commands), len(self.answers))

    def _keep(self, counts: _Counts) -> None:
        del self.edits[counts.edits :], self.commands[counts.commands :], self.answers[counts.answers :]


def trace(history: History, occurrence: Occurrence) -> Fix:
    ref, failure = occurrence.ref, history.messages(occurrence.ref.id)[occurrence.position]
    work = _FollowUp(failure, occurrence)
    for message in _following(history, ref, occurrence.position):
        if not work.take(message):
            break
    work.drop_what_is_unproven()
    signature = max(occurrence.signatures, key=lambda found: (occurrence.signatures[found], found))
    return Fix(
        **history.place(ref, failure.time),
        error=one_line(line_with(failure, signature) or signature, 300),
        failed_command=one_line(failure.text, 300) if failure.kind is Kind.COMMAND else None,
        commands=[one_line(command, 200) for command in _first_and_last(work.commands)],
        edited=list(dict.fromkeys(edit.path for edit in work.edits))[:20],
        diffs=[Diff(edit.path, _short_diff(edit.text)) for edit in work.edits[:3]],
        rerun_passed=work.passed,
        solution=_explanation(work.answers),
    )


def _following(history: History, ref: BlockRef, position: int) -> Iterator[Message]:
    yield from history.messages(ref.id)[position + 1 :]
    yield from history.shown(history.snapshot.blocks_after(ref, _BLOCKS_AHEAD))


def _first_and_last(commands: list[str]) -> list[str]:
    """Each command where it last ran; of many, the first few and the last."""
    distinct = list(reversed(dict.fromkeys(reversed(commands))))
    return distinct if len(distinct) <= _SHOWN_COMMANDS else [*distinct[: _SHOWN_COMMANDS - 1], distinct[-1]]


def _short_diff(diff: str) -> str:
    lines = [line[:140] for line in diff.split("\n") if line[:1] in "+-" and line[1:].strip()]
    removed = [line for line in lines if line[0] == "-"][: _DIFF_LINES // 2]
    shown = [line for line in lines if line[0] == "+" or line in removed][:_DIFF_LINES]
    return "\n".join([*shown, "…"] if len(lines) > len(shown) else shown)


def _explanation(answers: list[str]) -> str:
    """The diagnosis right after the failure, and the closing words."""
    if len(answers) < 2:
        return gist("".join(answers), 500)
    return f"{gist(answers[0], 250)} … {gist(answers[-1], 300)}"
