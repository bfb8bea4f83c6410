"""The edits behind some lines: those that wrote them, moved them, or wrote what they replaced."""

from collections.abc import Iterator
from difflib import get_close_matches

from agent_history_core.extract.diffs import ADDED, REMOVED, weight
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.queries.common.editing.disk_lines import LineRange, read_lines
from agent_history_core.queries.common.editing.edit_texts import EditText, time_order
from agent_history_core.queries.common.editing.file_edits import FileEdits
from agent_history_core.queries.common.editing.line_origin import LineTracer, Writing

_REACH = 12  # how far above a line, in its diff, the line that it replaced is looked for
_COMPARED_CHARS = 200


def edits_of_lines(files: FileEdits, lines: LineRange) -> list[EditRow]:
    file, places = read_lines(files, lines)
    tracer = LineTracer(files, file, places)
    found: set[EditRow] = set()
    for origin, carriers, _ in map(tracer.trace, places):
        writings = [*carriers, origin, *_earlier_forms(origin, tracer.own_edits)] if origin else carriers
        found.update(writing.edit.row for writing in writings)
    return sorted(found, key=time_order)


def _earlier_forms(writing: Writing, edits: list[EditText]) -> Iterator[Writing]:
    """The edits that wrote what the line said before, the latest first."""
    wanted = _replaced_key(writing)
    for edit in reversed(edits):
        if not wanted:
            return
        if time_order(edit.row) >= time_order(writing.edit.row):
            continue
        added = [index for index, line in enumerate(edit.lines) if line.sign == ADDED and wanted in line.key]
        if len(added) == 1 and (writing.is_part or edit.lines[added[0]].key == wanted):
            writing = Writing(edit, added[0])
            yield writing
            wanted = _replaced_key(writing)


def _replaced_key(writing: Writing) -> str:
    above = writing.edit.lines[max(0, writing.at - _REACH) : writing.at]
    removed = {line.key[:_COMPARED_CHARS]: line.key for line in above if line.sign == REMOVED and weight(line.text)}
    closest = get_close_matches(writing.edit.lines[writing.at].key[:_COMPARED_CHARS], list(removed), n=1)
    return removed[closest[0]] if closest else ""
