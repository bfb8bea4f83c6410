"""Tracing a line on disk back, through moves and rewrites, to the edit that introduced it."""

import os
from functools import cache, partial
from typing import NamedTuple

from agent_history_core.errors import HistoryError
from agent_history_core.extract import paths
from agent_history_core.extract.diffs import ADDED, REMOVED, line_key, weight
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.queries.common import projects
from agent_history_core.queries.common.editing.disk_lines import DiskFile
from agent_history_core.queries.common.editing.edit_texts import (
    EditText,
    Mentions,
    last_reading,
    time_order,
    with_texts,
)
from agent_history_core.queries.common.editing.file_edits import FileEdits
from agent_history_core.queries.common.editing.line_match import find_line, find_part, has_its_neighbours, lies_in_cut
from agent_history_core.queries.common.editing.undoing import SessionWork
from agent_history_core.sources.events import Kind

_MOST_EDITS = 200  # of the file's latest, and as many again of those that hold its words
_MOST_PHRASES = 12
_MOST_OTHER_FILES = 20
_NEARBY = 2


class Writing(NamedTuple):
    """An edit that put the line there."""

    edit: EditText
    at: int  # the line's index among the edit's
    is_part: bool = False  # it wrote some words of the line, or the line before it was formatted


class Trace(NamedTuple):
    """What the history shows of one line."""

    origin: Writing | None  # None if no edit introduced it
    carriers: list[Writing]  # the later edits that moved it or wrote it out again, the latest first
    undone: Writing | None = None  # with no origin: an edit that wrote such a line, which was then taken back


class LineTracer:
    """Owns the edits that may have written some lines of one file."""

    def __init__(self, files: FileEdits, file: DiskFile, places: list[int]) -> None:
        self._files, self._file = files, file
        self._spellings = projects.resolve(file.path, files.caller)
        self._root = files.project_root(file.path)
        self._other_files: dict[str, DiskFile | None] = {}
        self._work = cache(partial(SessionWork, files.history))
        mentions = Mentions(files, _telling_lines(file, places))
        own = [row for row in files.namesakes(file.path) if self._is_own(row)]
        self._is_known_here = bool(own) or any(self._is_inside(home) for home in files.homes.values())
        related = [row for row in mentions.edits() if self._is_related(row)]
        edits = with_texts(files.history, own[-_MOST_EDITS:] + related[-_MOST_EDITS:])
        edits += [write for write in mentions.shell_writes() if self._is_related(write.row)]
        self._edits = sorted(edits, key=lambda edit: time_order(edit.row))
        self.own_edits = [edit for edit in self._edits if self._is_own(edit.row)]

    def trace(self, place: int) -> Trace:
        writings = self._writings(place)
        own = [writing for writing in writings if self._is_own(writing.edit.row)]
        undone = own.pop() if own and self._was_undone(own[-1], place) else None
        while own and undone and self._was_undone(own[-1], place):
            own.pop()
        moved_here = (writing for writing in reversed(writings) if self._was_moved(writing, place))
        current = own[-1] if own else next(moved_here, None) or self._part(place)
        carriers: list[Writing] = []
        while current and not current.is_part:
            earlier = reversed(writings[: writings.index(current)])
            source = next((writing for writing in earlier if self._carries(current, writing, place)), None)
            if not source and not self._was_there_before(current, place):
                break
            carriers.append(current)
            current = source
        return Trace(current, carriers, None if current else undone)

    def cut_edit(self, place: int) -> EditText | None:
        """The latest edit that may have written the line in a part that was too long to be kept."""
        return next((edit for edit in reversed(self.own_edits) if lies_in_cut(edit, self._file, place)), None)

    def _is_inside(self, path: str) -> bool:
        return bool(self._root) and paths.is_within(path, self._root)

    def _is_own(self, row: EditRow) -> bool:
        """Of this file: here, in a worktree, or in another clone, which has the folder's name or was asked for."""
        path = self._files.main_path(row)
        if paths.is_among(path, self._spellings):
            return True
        home = self._files.homes[row.project]
        if not home or not paths.is_within(path, home) or self._is_inside(home):
            return False
        ending = path.removeprefix(home if self._files.has_project else os.path.dirname(home))
        return any(spelling.endswith(ending) for spelling in self._spellings)

    def _is_related(self, row: EditRow) -> bool:
        """Of this project; or of a namesake, if the file lies where no session ran, as in a renamed project."""
        if self._files.has_project or self._is_own(row) or self._is_inside(self._files.main_path(row)):
            return True
        return not self._is_known_here and row.path.rpartition("/")[2] == self._file.path.rpartition("/")[2]

    def _writings(self, place: int) -> list[Writing]:
        found = []
        for edit in self._edits:
            if self._file.keys[place] in edit.after.places:
                own = find_line(edit.after, self._file, place, self._is_own(edit.row))
                if own is not None and edit.after.lines[own].sign == ADDED:
                    found.append(Writing(edit, edit.after.indexes[own]))
        return found

    def _part(self, place: int) -> Writing | None:
        for number, edit in reversed(list(enumerate(self.own_edits))):
            if find_line(edit.after, self._file, place, same_file=True) is not None:
                continue  # it kept the line as it is
            if not any(line.sign == ADDED and _overlap(line.key, self._file.keys[place]) for line in edit.lines):
                continue
            if (index := find_part(edit, self._file, place, self._known_before(number))) is not None:
                return Writing(edit, index, is_part=True)
        return None

    def _known_before(self, number: int) -> set[str]:
        """The keys of the lines that the agent read before one of the file's edits, or that earlier ones show."""
        reading = last_reading(self._files.history, self.own_edits[number].row)
        return set(map(line_key, reading.split("\n"))).union(*(edit.after.places for edit in self.own_edits[:number]))

    def _was_undone(self, writing: Writing, place: int) -> bool:
        """Whether its session took the line back without committing it, so that the one on disk has another source."""
        if has_its_neighbours(writing.edit, writing.at, self._file, place):
            return False
        return bool(self._work(writing.edit.row.ref.session).undone_uncommitted(writing.edit, (writing.at,)))

    def _was_moved(self, writing: Writing, place: int) -> bool:
        return not self._is_own(writing.edit.row) and self._has_left(writing, place)

    def _has_left(self, writing: Writing, place: int) -> bool:
        """Whether another file no longer has the line, so that it was moved and not merely written alike."""
        path = self._files.main_path(writing.edit.row)
        if path not in self._other_files:
            self._other_files[path] = self._read_other_file(path)
        other = self._other_files[path]
        if other is None:
            return True
        twins = other.places.get(self._file.keys[place], ())
        return all(find_line(writing.edit.after, other, twin, same_file=False) is None for twin in twins)

    def _read_other_file(self, path: str) -> DiskFile | None:
        if not self._is_inside(path) or len(self._other_files) >= _MOST_OTHER_FILES:
            return None
        below_root = projects.main_checkout(self._file.path).removeprefix(self._root)
        checkout = self._file.path.removesuffix(below_root)  # the caller's, which may be a worktree
        try:
            return DiskFile(checkout + path.removeprefix(self._root))
        except HistoryError:
            return None

    def _carries(self, later: Writing, earlier: Writing, place: int) -> bool:
        """Whether the later edit only carried over what the earlier one had written."""
        path = self._files.main_path(earlier.edit.row)
        if path == self._files.main_path(later.edit.row):
            return self._is_rewritten(later, earlier, place) or self._removals(later, place) > 0
        return self._has_left(earlier, place) and self._took_from(later, earlier, place)

    def _took_from(self, later: Writing, earlier: Writing, place: int) -> bool:
        """Whether the later edit's turn took the line out of the earlier one's file, or ran a command on that file."""
        path, history = earlier.edit.row.path, self._files.history
        if any(
            self._removes(edit, place) for edit in self._edits if (edit.turn, edit.row.path) == (later.edit.turn, path)
        ):
            return True
        name = path.rpartition("/")[2]
        return any(
            (message.kind is Kind.COMMAND and name in message.text)
            or (message.name == "delete" and paths.portable(message.path) == path)
            for message in history.shown(history.turn(*later.edit.turn))
        )

    def _is_rewritten(self, later: Writing, earlier: Writing, place: int) -> bool:
        """Whether the later edit wrote the whole file anew, and nothing between the two had taken the line out."""
        between = self._edits[self._edits.index(earlier.edit) + 1 : self._edits.index(later.edit)]
        same_file = (edit for edit in between if edit.row.path == earlier.edit.row.path)
        return later.edit.is_whole_file and not any(self._removes(edit, place) for edit in same_file)

    def _removes(self, edit: EditText, place: int) -> bool:
        own = find_line(edit.before, self._file, place, self._is_own(edit.row))
        return own is not None and edit.before.lines[own].sign == REMOVED

    def _removals(self, writing: Writing, place: int) -> int:
        """How many edits removed the line in a writing's turn, or earlier in its transcript."""
        return sum(self._removes(edit, place) for edit in self._edits if _is_by_then(edit, writing))

    def _was_there_before(self, writing: Writing, place: int) -> bool:
        """Whether its session removed the line as often as it added it, or wrote it back into a file it had read."""
        additions = sum(_is_by_then(other.edit, writing) for other in self._writings(place))
        if self._removals(writing, place) >= additions:
            return True
        key = self._file.keys[place]
        if not writing.edit.overwrites(self._file) or len(self._file.places[key]) > 1:  # a repeated line proves nothing
            return False
        return key in map(line_key, last_reading(self._files.history, writing.edit.row).split("\n"))


def _overlap(one: str, other: str) -> bool:
    return bool(one) and (one in other or other in one)


def _is_by_then(edit: EditText, writing: Writing) -> bool:
    return edit.row.ref.file == writing.edit.row.ref.file and edit.turn <= writing.edit.turn


def _telling_lines(file: DiskFile, places: list[int]) -> list[str]:
    """The lines by whose words the edits are looked for: the weightiest of those wanted and their neighbours."""
    nearby = range(max(0, places[0] - _NEARBY), min(len(file.texts), places[-1] + _NEARBY + 1)) if places else ()
    texts = {file.texts[place] for place in nearby if weight(file.texts[place])}
    return sorted(texts, key=lambda text: (-weight(text), text))[:_MOST_PHRASES]
