"""Whether a line of an edit is a given line on disk. A line that says little, or that repeats, needs its neighbours."""

from typing import NamedTuple

from agent_history_core.extract.diffs import ADDED, CUT_MARK, KEPT, REMOVED, DiffLine, line_key, weight
from agent_history_core.queries.common.editing.disk_lines import DiskFile
from agent_history_core.queries.common.editing.edit_texts import EditText, Side

_REACH = 8  # how many neighbours on each side are compared
_OWN_WEIGHT = 2  # a line of this weight is known by itself in its own file, if it stands there once
_NEIGHBOURS_WEIGHT = 4
_ELSEWHERE_WEIGHT = 20  # in another file, the line and its neighbours together must weigh this
_REPEATED_WEIGHT = 12
_PART_WEIGHT = 8
_PART_SHARE = 0.3


class _Agreement(NamedTuple):
    """How far the lines around a line are the same in an edit and on disk."""

    weight: int
    lines: int


def find_line(side: Side, file: DiskFile, place: int, same_file: bool) -> int | None:
    """The place, on one side of an edit, of the line at a place on disk."""
    key = file.keys[place]
    agreements = {own: _agreement(side, own, file, place) for own in side.places.get(key, ())}
    if not agreements:
        return None
    best = max(agreements, key=lambda own: (agreements[own], side.lines[own].sign == KEPT))
    agreement, own_weight = agreements[best], weight(file.texts[place])
    if not same_file and own_weight + agreement.weight < _ELSEWHERE_WEIGHT:
        return None
    if own_weight < _OWN_WEIGHT and agreement.weight < _NEIGHBOURS_WEIGHT:
        return None
    rivals = [_agreement(side, best, file, other) for other in file.places[key] if other != place]
    if any(rival > agreement for rival in rivals):
        return None
    # Where more places on disk fit equally well than the edit has, it must have put one telling text in them all.
    is_outnumbered = rivals.count(agreement) >= sum(other == agreement for other in agreements.values())
    fits_whole = agreement.lines + 1 == len(side.lines) and own_weight + agreement.weight >= _REPEATED_WEIGHT
    return best if fits_whole or not is_outnumbered else None


def has_its_neighbours(edit: EditText, index: int, file: DiskFile, place: int) -> bool:
    """Whether a line of an edit stands among the same lines on disk."""
    own = edit.after.indexes.index(index)
    return _agreement(edit.after, own, file, place).weight >= _NEIGHBOURS_WEIGHT


def lies_in_cut(edit: EditText, file: DiskFile, place: int) -> bool:
    """Whether a line on disk lies between the start and the end of an edit whose middle was not kept."""
    gaps = [own for own, line in enumerate(edit.after.lines) if line.text == CUT_MARK]
    if not gaps:
        return False

    def on_disk(lines: list[DiffLine]) -> list[int]:
        telling = (line for line in lines if weight(line.text) >= _PART_WEIGHT)
        return [found[0] for line in telling if len(found := file.places.get(line.key, [])) == 1]

    above, below = on_disk(edit.after.lines[: gaps[0]]), on_disk(edit.after.lines[gaps[-1] :])
    return bool(above and below) and above[-1] < place < below[0]


def _agreement(side: Side, own: int, file: DiskFile, place: int) -> _Agreement:
    total = lines = 0
    for direction in (-1, 1):
        for distance in range(direction, direction * (_REACH + 1), direction):
            here, there = own + distance, place + distance
            if not (0 <= here < len(side.lines) and 0 <= there < len(file.keys)):
                break
            if side.lines[here].key != file.keys[there]:
                break
            total += weight(file.texts[there])
            lines += 1
    return _Agreement(total, lines)


def find_part(edit: EditText, file: DiskFile, place: int, known: set[str]) -> int | None:
    """The index in an edit of a line that is not the line on disk, and yet wrote it or some of it.

    Either a formatter has broken the edit's line in several, or the edit replaced only some words of a line.
    `known` has the keys of the lines that the file was seen to have before the edit.
    """
    key = file.keys[place]
    around = "".join(file.keys[max(0, place - _REACH) : place + _REACH + 1])
    for index, line in enumerate(edit.lines):
        if line.sign != ADDED or not line.key or line.key in file.places:
            continue
        if key in line.key and line.key in around and weight(line.text) >= _PART_WEIGHT:
            if not any(old.sign == REMOVED and key in old.key for old in edit.lines):
                return index
        elif line.key in key and _replaced_words(edit, index, file, place, known):
            return index
    return None


def _replaced_words(edit: EditText, index: int, file: DiskFile, place: int, known: set[str]) -> bool:
    """Only the first and the last line of a replacement can be pieces of longer ones.

    A short piece counts if undoing the replacement gives a known line, or if the file has it nowhere else.
    """
    new, text = edit.lines[index], file.texts[place]
    if not edit.before.lines or index not in (edit.after.indexes[0], edit.after.indexes[-1]):
        return False
    old = edit.before.lines[0 if index == edit.after.indexes[0] else -1]
    if old.sign != REMOVED or new.text.strip() not in text:
        return False
    if line_key(text.replace(new.text.strip(), old.text.strip())) in known - {file.keys[place]}:
        return True
    if new.key in old.key or file.keys[place] in known:
        return False
    is_only_place = weight(new.text) > 0 and sum(new.key in key for key in file.keys) == 1
    return is_only_place or weight(new.text) >= max(_PART_WEIGHT, _PART_SHARE * weight(text))
