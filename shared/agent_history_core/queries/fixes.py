"""find_fix: when did this error happen before, and what was done about it?"""

from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.caller import Caller
from agent_history_core.extract import entities, failures, shell
from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.derive import entity_id
from agent_history_core.index.schema import BLOCK_SHIFT, Field, field_of
from agent_history_core.queries import excerpts, runs
from agent_history_core.queries.asking import asking_blocks
from agent_history_core.queries.history import BlockRef, History
from agent_history_core.queries.question import checked, expression, matches, stems_of
from agent_history_core.queries.scope import Scope
from agent_history_core.requests import Filtered, FindFix
from agent_history_core.results import Diff, Fix, FixResult
from agent_history_core.sources.events import Kind, Message

_TRACED = 12  # beyond the limit; the latest occurrences are traced, to see which were fixed
_EXAMINED = 30
_BLOCKS_AHEAD = 4
_SHOWN = 6
_UNPROVEN_STEPS = 4
_DIFF_LINES = 8
_SEARCHED_FIELDS = (Field.FAILURE, Field.OUTPUT, Field.PROMPT)


class _Occurrence(NamedTuple):
    ref: BlockRef
    position: int
    marks: dict[str, float]  # the query's signatures that it shows, with their weights


def find_fix(history: History, request: FindFix, caller: Caller) -> FixResult:
    text = checked("error", request.error)
    scope = Scope(history.db, Filtered(project=request.project), caller)
    allowed, omitted = scope.blocks(), asking_blocks(history, caller, text)
    marks = _signatures(text)
    if not marks:
        return FixResult(notes=["That text does not say what went wrong; paste the line with the error's own message."])
    found: list[_Occurrence] = []
    for lookup in (_recorded, _contained):
        found = found or [
            o for o in lookup(history, marks) if o.ref.id not in omitted and (allowed is None or o.ref.id in allowed)
        ]
    best = max((sum(o.marks.values()) for o in found), default=0)
    turns: dict[tuple[int, int], _Occurrence] = {}
    for occurrence in sorted(found, key=lambda o: (-round(sum(o.marks.values()), 6), o.ref.seq, o.position)):
        if sum(occurrence.marks.values()) >= best / 2:
            turns.setdefault((occurrence.ref.file, occurrence.ref.turn), occurrence)
    latest = sorted(turns.values(), key=lambda o: (-len(o.marks), -o.ref.started, o.ref.sid, o.ref.order))
    fixes = [_trace(history, occurrence) for occurrence in latest[: request.limit + _TRACED]]
    fixes.sort(key=lambda fix: ({True: 0, None: 1, False: 2}[fix.rerun_passed], not (fix.edited or fix.commands)))
    return FixResult(results=fixes[: request.limit], notes=scope.notes)


def _signatures(text: str) -> list[str]:
    lines = failures.error_lines(text, failed=False) or failures.error_lines(text, failed=True)
    lines = lines or [line for line in text.splitlines() if line.strip()][-3:]
    return [mark for mark in dict.fromkeys(map(failures.signature, lines)) if failures.is_specific(mark)]


def _recorded(history: History, marks: list[str]) -> list[_Occurrence]:
    """The messages that the graph links to these signatures."""
    places: dict[tuple[int, int], dict[str, float]] = {}
    for mark in marks:
        rows = history.db.execute(
            "SELECT block, messages FROM mentions WHERE entity = ?", (entity_id(f"error:{mark}"),)
        ).fetchall()
        for block, bits in rows:
            for position in (position for position in range(bits.bit_length()) if bits >> position & 1):
                places.setdefault((block, position), {})[mark] = len(rows) ** -0.5
    refs = history.refs({block for block, _ in places})
    return [_Occurrence(refs[block], position, found) for (block, position), found in places.items()]


def _contained(history: History, marks: list[str]) -> Iterator[_Occurrence]:
    """The messages with a line that holds all the words of a signature, for an error pasted in part."""
    for mark in marks[:4]:
        stems = list(dict.fromkeys(stems_of(" ".join(failures.telling_words(mark)))))[:24]
        rows = matches(history.db, " AND ".join(expression([stem]) for stem in stems)) if stems else []
        rows = [row for row in rows if field_of(row) in _SEARCHED_FIELDS]
        refs = history.refs({row >> BLOCK_SHIFT for row in rows})
        rows.sort(
            key=lambda row: (
                field_of(row) != Field.FAILURE,
                -refs[row >> BLOCK_SHIFT].started,
                row % (1 << BLOCK_SHIFT),
            )
        )
        for row in rows[:_EXAMINED]:
            passage = excerpts.passage(history, row)
            if _line_with(passage.message, mark):
                yield _Occurrence(refs[passage.block], passage.position, {mark: 1.0})


def _line_with(message: Message, mark: str) -> str:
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


def _trace(history: History, occurrence: _Occurrence) -> Fix:
    ref, failure = occurrence.ref, history.messages(occurrence.ref.id)[occurrence.position]
    edits: list[Message] = []
    commands: list[str] = []
    answers: list[str] = []
    passed: bool | None = None
    prompts, early = 0, None
    for message in _following(history, ref, occurrence.position):
        if not early and len(edits) + len(commands) >= _UNPROVEN_STEPS:
            early = (len(edits), len(commands), len(answers))
        if message.kind is Kind.PROMPT:
            # The work may go on in the next turn, but only a passing rerun there shows that it was about this.
            if passed or prompts or not failure.output:
                break
            prompts, before = 1, (len(edits), len(commands), len(answers))
        elif message.kind is Kind.ANSWER:
            answers.append(message.text)
        elif passed:
            continue
        elif message.kind is Kind.EDIT and not message.failed:
            edits.append(message)
        elif message.kind is Kind.COMMAND:
            if failure.kind is Kind.COMMAND and runs.is_rerun(failure, message):
                passed = runs.passed(message) if not _shows(message, occurrence) else False
            if passed or not shell.only_looks(message.text):
                commands.append(message.text)
    if prompts and not passed:
        edits, commands, answers = edits[: before[0]], commands[: before[1]], answers[: before[2]]
    if passed is None and failure.kind is Kind.COMMAND and early:  # nothing shows where the fix ended
        edits, commands, answers = edits[: early[0]], commands[: early[1]], answers[: early[2] + 1]
    commands = list(dict.fromkeys(reversed(commands)))[::-1]
    commands = commands if len(commands) <= _SHOWN else [*commands[: _SHOWN - 1], commands[-1]]
    mark = max(occurrence.marks, key=lambda mark: (occurrence.marks[mark], mark))
    return Fix(
        **history.place(ref, failure.time),
        error=one_line(_line_with(failure, mark) or mark, 300),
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


def _shows(run: Message, occurrence: _Occurrence) -> bool:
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
