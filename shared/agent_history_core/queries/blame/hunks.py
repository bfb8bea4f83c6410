"""The part of an edit that is worth showing."""

from agent_history_core.extract.diffs import ADDED, CUT_MARK, GAP, REMOVED, DiffLine
from agent_history_core.queries.common.style import clip, count

_SHOWN_LINES = 14
_LINES_ABOVE = 4
_REPLACED_LINES = 3
_LINE_CHARS = 160
_FOCUS_CHARS = 400


def hunk(lines: list[DiffLine], focus: tuple[int, ...], lasting: tuple[int, ...]) -> list[int]:
    """The indexes of the lines around the focus, or with none, of those where the edit changes most for good."""
    if not lines:
        return []
    first = min(focus) if focus else _longest_change(lines, set(lasting))
    start = end = first
    while start and first - start < _LINES_ABOVE and lines[start - 1].sign != GAP:
        start -= 1
    replaced = _replaced_above(lines, start)
    while end < len(lines) and len(replaced) + end - start < _SHOWN_LINES and lines[end].sign != GAP:
        end += 1
    return [*replaced, *range(start, end)]


def _longest_change(lines: list[DiffLine], lasting: set[int]) -> int:
    """Of the run of changed lines with the most that lasted, the first of those; or else its first added line."""
    runs: list[list[int]] = [[]]
    for index, line in enumerate(lines):
        if line.sign in (ADDED, REMOVED):
            runs[-1].append(index)
        elif runs[-1]:
            runs.append([])
    longest = max(runs, key=lambda run: (len(lasting.intersection(run)), len(run))) or [0]
    return min(longest, key=lambda index: (index not in lasting, lines[index].sign != ADDED))


def _replaced_above(lines: list[DiffLine], start: int) -> list[int]:
    """Where a hunk starts amid added lines, the few lines that those replaced."""
    end = start
    while end and lines[end].sign == ADDED:
        end -= 1
    begin = end
    while begin >= 0 and lines[begin].sign == REMOVED:
        begin -= 1
    return list(range(begin + 1, end + 1)) if end < start and end - begin <= _REPLACED_LINES else []


def as_diff(lines: list[DiffLine], shown: list[int], focus: tuple[int, ...]) -> str:
    """The shown lines, with a mark wherever changed lines of the edit are left out."""
    text: list[str] = []
    previous = -1
    for index in [*shown, len(lines)]:
        skipped = lines[previous + 1 : index]
        if any(line.text == CUT_MARK for line in skipped):
            text.append("… more of a long edit, which was not kept whole")
        elif left_out := sum(line.sign in (ADDED, REMOVED) for line in skipped):
            text.append(f"… {count(left_out, 'more changed line')}")
        if index < len(lines):
            text.append(clip(lines[index].sign + lines[index].text, _FOCUS_CHARS if index in focus else _LINE_CHARS))
        previous = index
    return "\n".join(text).rstrip()
