"""What followed one occurrence of an error: the edits, the commands, and whether it then passed."""

from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.extract import entities, failures, shell
from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.history import BlockRef, History
from agent_history_core.queries.fixes.types import Diff, Fix
from agent_history_core.sources.events import Kind, Message

_BLOCKS_AHEAD = 4
_SHOWN = 6
_UNPROVEN_STEPS = 4
_DIFF_LINES = 8


class Occurrence(NamedTuple):
    ref: BlockRef
    position: int
    marks: dict[str, float]  # the query's signatures that it shows, with their weights

    @property
    def weight(self) -> float:
        return round(sum(self.marks.values()), 6)


def line_with(message: Message, mark: str) -> str:
    if message.kind not in (Kind.COMMAND, Kind.PROMPT, Kind.TOOL) or (message.kind is Kind.TOOL and not message.failed):
        return ""
    words = set(failures.telling_words(mark))
    longest = max(words, key=lambda word: (len(word), word))
    loose = message.failed and (len(words) > 1 or len(longest) > 8)  # any line of a failed run may be the error
    lines = [line for line in message.output.split("\n") if longest in line.lower()][:20] if loose else []
    for line in [line for line in entities.errors(message) if longest in line.lower()] + lines:
        if words <= set(failures.telling_words(failures.signature(line))):
            return line.strip()
    return ""


def trace(history: History, occurrence: Occurrence) -> Fix:
    ref, failure = occurrence.ref, history.messages(occurrence.ref.id)[occurrence.position]
    edits: list[Message] = []
    commands: list[str] = []
    answers: list[str] = []
    passed: bool | None = None
    own_turn = early = None  # how much had been done by the end of its turn, and after the first few steps
    for message in _following(history, ref, occurrence.position):
        if not early and len(edits) + len(commands) >= _UNPROVEN_STEPS:
            early = (len(edits), len(commands), len(answers))
        if message.kind is Kind.PROMPT:
            # The work may go on in the next turn, but only a passing rerun there shows that it was about this.
            if passed or own_turn or not failure.output:
                break
            own_turn = (len(edits), len(commands), len(answers))
        elif message.kind is Kind.ANSWER:
            answers.append(message.text)
        elif passed:
            continue
        elif message.kind is Kind.EDIT and not message.failed:
            edits.append(message)
        elif message.kind is Kind.COMMAND:
            if failure.kind is Kind.COMMAND and command_runs.is_rerun(failure, message):
                # Where the exit code never showed the failure, only the error's absence shows the fix.
                passed = (
                    False if not failure.exit_code and _shows(message, occurrence) else command_runs.passed(message)
                )
            if passed or not shell.only_looks(message.text):
                commands.append(message.text)
    if own_turn and not passed:
        edits, commands, answers = edits[: own_turn[0]], commands[: own_turn[1]], answers[: own_turn[2]]
    if passed is None and failure.kind is Kind.COMMAND and early:  # nothing shows where the fix ended
        edits, commands, answers = edits[: early[0]], commands[: early[1]], answers[: early[2] + 1]
    commands = list(dict.fromkeys(reversed(commands)))[::-1]
    commands = commands if len(commands) <= _SHOWN else [*commands[: _SHOWN - 1], commands[-1]]
    mark = max(occurrence.marks, key=lambda mark: (occurrence.marks[mark], mark))
    return Fix(
        **history.place(ref, failure.time),
        error=one_line(line_with(failure, mark) or mark, 300),
        failed_command=one_line(failure.text, 300) if failure.kind is Kind.COMMAND else None,
        commands=[one_line(command, 200) for command in commands],
        edited=list(dict.fromkeys(edit.path for edit in edits))[:20],
        diffs=[Diff(edit.path, _short_diff(edit.text)) for edit in edits[:3]],
        rerun_passed=passed,
        solution=_explanation(answers),
    )


def _following(history: History, ref: BlockRef, position: int) -> Iterator[Message]:
    yield from history.messages(ref.id)[position + 1 :]
    yield from history.shown(
        history.select("b.file = ? AND b.seq > ? ORDER BY b.seq LIMIT ?", ref.file, ref.seq, _BLOCKS_AHEAD)
    )


def _shows(run: Message, occurrence: Occurrence) -> bool:
    return any(failures.signature(line) in occurrence.marks for line in entities.errors(run))


def _short_diff(diff: str) -> str:
    lines = [line[:140] for line in diff.split("\n") if line[:1] in "+-" and line[1:].strip()]
    removed = [line for line in lines if line[0] == "-"][: _DIFF_LINES // 2]
    shown = [line for line in lines if line[0] == "+" or line in removed][:_DIFF_LINES]
    return "\n".join(shown + ["…"] * (len(lines) > len(shown)))


def _explanation(answers: list[str]) -> str:
    """The diagnosis right after the failure, and the closing words."""
    if len(answers) < 2:
        return gist("".join(answers), 500)
    return f"{gist(answers[0], 250)} … {gist(answers[-1], 300)}"
