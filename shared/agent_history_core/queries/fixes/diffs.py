"""The lines of an edit that a result has room for."""

from difflib import SequenceMatcher

_SHOWN_LINES = 12
_LINE_CHARS = 160
_MOST_COMPARED = 200


def short_diff(diff: str) -> str:
    """What is left out is marked, and removed lines take at most half of the room."""
    lines = _changed_lines(diff)
    removed = [number for number, line in enumerate(lines) if line[0] == "-"]
    left_out = set(removed[_SHOWN_LINES // 2 :]) if len(lines) > _SHOWN_LINES else set()
    kept = [line for number, line in enumerate(lines) if number not in left_out][:_SHOWN_LINES]
    shown = [line if len(line) <= _LINE_CHARS else line[:_LINE_CHARS] + "…" for line in kept]
    return "\n".join([*shown, "…"] if len(lines) > len(shown) else shown)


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
