"""Edits with their lines at hand, and finding edits by what they wrote."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from agent_history_core.extract import paths, terms
from agent_history_core.extract.diffs import ADDED, CUT_MARK, GAP, REMOVED, DiffLine, diff_lines
from agent_history_core.extract.here_documents import here_documents
from agent_history_core.index.passages import BLOCK_SHIFT, OUTPUT_BIT, Field, field_of, position_of
from agent_history_core.index.projections import edits as edits_table
from agent_history_core.index.projections import text as text_index
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.queries.common.editing.disk_lines import DiskFile
from agent_history_core.queries.common.editing.file_edits import FileEdits
from agent_history_core.queries.common.history import History
from agent_history_core.sources.patches import absolute

_PHRASE_TERMS = 16
_MOST_COMMAND_BLOCKS = 20


class Side:
    """A file's lines before or after an edit, as far as the edit shows them. Blank ones are left out."""

    def __init__(self, lines: list[DiffLine], without: str) -> None:
        self.indexes = [
            index for index, line in enumerate(lines) if line.sign != without and (line.key or line.sign == GAP)
        ]
        self.lines = [lines[index] for index in self.indexes]
        self.places: dict[str, list[int]] = defaultdict(list)
        for place, line in enumerate(self.lines):
            self.places[line.key].append(place)


class EditText:
    """One edit and its diff, which is taken apart on first use."""

    def __init__(self, row: EditRow, diff: str) -> None:
        self.row, self.diff = row, diff

    @cached_property
    def lines(self) -> list[DiffLine]:
        return diff_lines(self.diff)

    @cached_property
    def before(self) -> Side:
        return Side(self.lines, without=ADDED)

    @cached_property
    def after(self) -> Side:
        return Side(self.lines, without=REMOVED)

    @cached_property
    def is_whole_file(self) -> bool:
        """Whether it gives the file's whole text, and so does not show which of the lines are new."""
        return all(line.sign == ADDED or line.text == CUT_MARK for line in self.lines)

    def overwrites(self, file: DiskFile) -> bool:
        """Whether it replaced an existing file. An insertion also has only added lines, but fewer."""
        return self.row.action == "update" and self.is_whole_file and 2 * len(self.after.lines) > len(file.keys)

    @property
    def turn(self) -> tuple[int, int]:
        return self.row.ref.file, self.row.ref.turn


def time_order(edit: EditRow) -> tuple[int, str, str, int, int]:
    return edit.time, edit.ref.sid, edit.ref.agent, edit.ref.seq, edit.position


def with_texts(history: History, rows: Iterable[EditRow]) -> list[EditText]:
    """In the order in which they were made. A call that a transcript records twice counts once."""
    edits: dict[object, EditText] = {}
    for row in sorted(set(rows), key=time_order):
        edit = history.messages(row.ref.id)[row.position]
        identity = (row.ref.file, edit.call, row.time, row.path, edit.text) if edit.call else row
        edits.setdefault(identity, EditText(row, edit.text))
    return list(edits.values())


def last_reading(history: History, row: EditRow) -> str:
    """The file's text as the agent last read it, in an edit's turn or the one before; empty if it did not."""
    turn_before = history.shown(history.turn(row.ref.file, row.ref.turn - 1))
    earlier = [*turn_before, *history.messages_before(row.ref, row.position)]
    name = row.path.rpartition("/")[2]
    for message in reversed(earlier):
        is_cat = message.text.startswith("cat ") and message.text.endswith(name)
        if message.output and not message.failed and (is_cat or paths.portable(message.path) == row.path):
            return message.output
    return ""


class Mentions:
    """The edits and the commands that may hold one of some texts, by the text index."""

    def __init__(self, files: FileEdits, texts: Iterable[str]) -> None:
        self._files = files
        self._changes: set[tuple[int, int]] = set()  # each a block and a position, like the next
        self._commands: set[tuple[int, int]] = set()
        for text in texts:
            stems = terms.terms(terms.tokens(text + " ")).split()[:_PHRASE_TERMS]
            for row in text_index.passages_with_phrase(files.history.snapshot, stems) if stems else []:
                if field_of(row) in (Field.CHANGE, Field.COMMAND) and not row & OUTPUT_BIT:
                    found = self._changes if field_of(row) == Field.CHANGE else self._commands
                    found.add((row >> BLOCK_SHIFT, position_of(row)))

    def edits(self) -> list[EditRow]:
        """In the order in which they were made."""
        blocks = {block for block, _ in self._changes}
        rows = edits_table.in_blocks(self._files.history.snapshot, blocks, self._files.selection)
        return [row for row in rows if (row.ref.id, row.position) in self._changes]

    def shell_writes(self) -> list[EditText]:
        """The here-documents that the latest of the commands wrote to files, as if they were edits."""
        history, folders = self._files.history, self._files.selection.folders
        blocks = {block for block, _ in self._commands}
        refs = history.refs(history.snapshot.latest_block_ids(blocks, _MOST_COMMAND_BLOCKS))
        writes = []
        for block, position in self._commands:
            if block not in refs:
                continue
            run, project = history.messages(block)[position], history.session(refs[block].session).project
            if run.failed or (folders is not None and project not in folders and run.folder not in folders):
                continue
            for document in here_documents(run.text):
                if destination := document.destination():
                    path = paths.portable(absolute(destination[0], run.folder or project))
                    row = EditRow(run.time, position, path, "update" if destination[1] else "add", project, refs[block])
                    writes.append(EditText(row, ADDED + document.body.replace("\n", "\n" + ADDED)))
        return writes
