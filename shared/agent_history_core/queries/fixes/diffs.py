"""The lines of an edit that a result has room for."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from agent_history_core.queries.fixes.types import Diff
from agent_history_core.sources.events import Message

_ALL_LINES = 40  # shared among a result's edits
_FEWEST_LINES = 12
_LINES_BEFORE_A_NAME = 3
_LINE_CHARS = 160
_MOST_COMPARED = 200


def shown_diffs(edits: Sequence[Message], names: Sequence[str]) -> list[Diff]:
    """One for each distinct edit. `names` are those that the error speaks of."""
    distinct = dict.fromkeys((edit.path, tuple(_changed_lines(edit.text))) for edit in edits)
    room = max(_FEWEST_LINES, _ALL_LINES // max(1, len(distinct)))
    return [Diff(path, _shortened(lines, room, names)) for path, lines in distinct]


def _shortened(lines: Sequence[str], room: int, names: Sequence[str]) -> str:
    """What is left out is marked, and removed lines take at most half of the room."""
    start = _start(lines, room, names)
    rest = lines[start:]
    removed = [number for number, line in enumerate(rest) if line[0] == "-"]
    left_out = set(removed[room // 2 :]) if len(rest) > room else set()
    kept = [line for number, line in enumerate(rest) if number not in left_out][:room]
    shown = [line if len(line) <= _LINE_CHARS else line[:_LINE_CHARS] + "…" for line in kept]
    return "\n".join([*(["…"] if start else []), *shown, *(["…"] if len(rest) > len(shown) else [])])


def _start(lines: Sequence[str], room: int, names: Sequence[str]) -> int:
    """A long edit is shown from where it first touches a name, if its start does not."""
    first = next((number for number, line in enumerate(lines) if any(name in line for name in names)), 0)
    return first - _LINES_BEFORE_A_NAME if first >= room else 0


def _changed_lines(diff: str) -> list[str]:
    """Without those that a replacement took out and put back in the same place."""
    lines = [line for line in diff.split("\n") if line[:1] in ("+", "-", " ") and line[1:].strip()]
    if len(lines) > _MOST_COMPARED:
        return [line for line in lines if line[0] != " "]
    old = [line[1:] for line in lines if line[0] != "+"]
    new = [line[1:] for line in lines if line[0] != "-"]
    changed = []
    for action, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if action != "equal":
            changed += [f"-{line}" for line in old[old_start:old_end]]
            changed += [f"+{line}" for line in new[new_start:new_end]]
    return changed
