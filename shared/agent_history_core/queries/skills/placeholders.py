"""The placeholders of one draft. Each has one meaning in all of its steps."""

from collections.abc import Sequence

Values = dict[int, str]  # what a placeholder stood for, by run


class Placeholders:
    """Gives the same name to what had the same value in each run, and another name to anything else."""

    def __init__(self, replaced: Sequence[set[str]] = ()) -> None:
        """`replaced` has, for each run, the figures that its edits took out of files."""
        self._replaced = replaced
        self._values: dict[str, Values] = {}

    def name(self, kind: str, values: Values) -> str:
        for placeholder, known in self._values.items():
            agreeing = [known[run] == value for run, value in values.items() if run in known]
            if 2 * sum(agreeing) > len(agreeing) and (sum(agreeing) > 1 or len(values) == 1):
                return placeholder
        if self._replaced and 2 * sum(value in self._replaced[run] for run, value in values.items()) > len(values):
            kind = f"old {kind}"
        number, placeholder = 1, f"<{kind}>"
        while placeholder in self._values:
            number += 1
            placeholder = f"<{kind} {number}>"
        self._values[placeholder] = values
        return placeholder
