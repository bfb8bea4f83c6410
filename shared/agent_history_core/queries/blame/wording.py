"""Words that the notes and the text share."""

from itertools import groupby


def line_numbers(numbers: list[int]) -> str:
    """Such as `line 3` or `lines 3-5, 9`."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"line{'s' if len(numbers) > 1 else ''} {ranges}"
