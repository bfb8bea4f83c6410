"""A recorded edit as lines to colour."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

_LOOKS = {"+": "added", "-": "removed", "@": "hunk"}
_REPLACEMENT = re.compile(r"^((?:-.*\n)++)((?:\+.*\n)*+)", re.MULTILINE)
_MOST_COMPARED_LINES = 300


class Line(NamedTuple):
    """With its sign. The look is `added`, `removed`, `hunk`, or empty for a line that stayed."""

    text: str
    look: str


def lines(diff: str) -> list[Line]:
    tidied = _REPLACEMENT.sub(_with_kept_lines, diff.removesuffix("\n") + "\n") if diff else ""
    return [Line(line, _LOOKS.get(line[:1], "")) for line in tidied.split("\n")[:-1]]


def _with_kept_lines(replacement: re.Match[str]) -> str:
    """Some agents record an edit as the old text and the new, so what both have looks removed and added again."""
    old, new = ([line[1:] for line in side.split("\n")[:-1]] for side in replacement.groups())
    if len(old) + len(new) > _MOST_COMPARED_LINES:
        return replacement[0]
    signed = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            signed += [f" {line}\n" for line in old[old_start:old_end]]
        else:
            signed += [f"-{line}\n" for line in old[old_start:old_end]]
            signed += [f"+{line}\n" for line in new[new_start:new_end]]
    return "".join(signed)
