"""From lines on disk to the edits that introduced them."""

from collections.abc import Sequence
from itertools import pairwise

from agent_history_core.extract import paths
from agent_history_core.queries.blame.findings import Finding
from agent_history_core.queries.blame.wording import line_numbers
from agent_history_core.queries.common.editing.disk_lines import DiskFile, LineRange, read_lines
from agent_history_core.queries.common.editing.edit_texts import EditText
from agent_history_core.queries.common.editing.file_edits import FileEdits
from agent_history_core.queries.common.editing.line_origin import LineTracer, Trace, Writing


def of_lines(files: FileEdits, wanted: LineRange) -> list[Finding]:
    """One finding for each turn, that with the most lines first."""
    file, places = read_lines(files, wanted)
    tracer = LineTracer(files, file, places)
    traces = {file.numbers[place]: tracer.trace(place) for place in places}
    turns: dict[tuple[int, int], dict[int, Writing]] = {}
    for number, trace in traces.items():
        if trace.origin:
            turns.setdefault(trace.origin.edit.turn, {})[number] = trace.origin
    findings = [_finding(writings) for writings in sorted(turns.values(), key=len, reverse=True)]
    if any(finding.edit and finding.edit.overwrites(file) for finding in findings):
        files.notes.append("An edit wrote the whole file over an older one, which may already have had the line.")
    untraced = [place for place in places if traces[file.numbers[place]] == Trace(None, [])]
    findings += _in_cut_edits(files, {file.numbers[place]: tracer.cut_edit(place) for place in untraced})
    explained = {number for finding in findings for number in finding.lines}
    if unwritten := [number for number in traces if number not in explained]:
        numbers = line_numbers(_with_blanks(unwritten, file))
        files.notes.append(
            f"No agent's edit in the history is seen to introduce {numbers} of {wanted.path}. "
            "It may be a person's work or a script's, or older than the history."
        )
    carriers = (trace.carriers[0].edit for trace in traces.values() if trace.carriers)
    if carrier := next((edit for edit in carriers if edit.turn not in turns), None):
        files.notes.append(f"Only moved, restored or written out again by {_where(files, carrier)}.")
    if undone := next((trace.undone.edit for trace in traces.values() if trace.undone), None):
        files.notes.append(f"Such a line was written by {_where(files, undone)}, but that session took it back.")
    return [finding._replace(lines=tuple(_with_blanks(finding.lines, file))) for finding in findings]


def _with_blanks(numbers: Sequence[int], file: DiskFile) -> list[int]:
    """Some lines, and the blank ones between any two of them."""
    neighbours = set(pairwise(file.numbers)).intersection(pairwise(numbers))
    return sorted({*numbers, *(blank for above, below in neighbours for blank in range(above, below))})


def _finding(writings: dict[int, Writing]) -> Finding:
    edits = [writing.edit for writing in writings.values()]
    foremost = max(edits, key=edits.count)
    focus = tuple(writing.at for writing in writings.values() if writing.edit is foremost)
    is_part = all(writing.is_part for writing in writings.values())
    return Finding("wrote part" if is_part else "wrote", foremost, focus, lines=tuple(writings))


def _in_cut_edits(files: FileEdits, edits: dict[int, EditText | None]) -> list[Finding]:
    findings = []
    for edit in filter(None, dict.fromkeys(edits.values())):
        numbers = [number for number, other in edits.items() if other is edit]
        files.notes.append(f"Only a long edit's start and end are kept. Between them: {line_numbers(numbers)}.")
        findings.append(Finding("may have written", edit, lines=tuple(numbers)))
    return findings


def _where(files: FileEdits, edit: EditText) -> str:
    place = files.history.place(edit.row.ref)
    return f"{place['session_id']} turn {place['turn']}, in {paths.relative(edit.row.path, edit.row.project)}"
