"""An edit's text as lines that were added, removed or kept, and the form in which lines are compared."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

ADDED, REMOVED, KEPT, GAP = "+", "-", " ", "@"
CUT_MARK = "[… cut …]"
# What a formatter changes: spaces, the kind of quote, and closing commas and semicolons.
_FORMATTING = str.maketrans({"'": '"', ",": None, ";": None})
_FILE_HEADERS = ("--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null", "\\ No newline", "*** End of File")
_WORD = re.compile(r"\w+")
_MOST_COMPARED = 600  # lines. Matching them up takes quadratic time
# Words that stand in every program, and so tell nothing of who wrote a line.
_COMMON = (
    "return if else elif end fi done do then pass break continue try catch except finally default case nil null none "
    "true false err error ok self this import from div span p li ul td tr async await const let var e i t"
)
_COMMON_WORDS = frozenset(_COMMON.split())


class DiffLine(NamedTuple):
    """One line of an edit. A gap parts lines that do not follow each other in the file."""

    sign: str
    text: str
    key: str


def line_key(text: str) -> str:
    """What is left of a line however it is indented and formatted; empty for a blank one."""
    return "".join(text.split()).translate(_FORMATTING)


def weight(text: str) -> int:
    """How much a line says that is its own. It is 0 for `}` and for `return nil`."""
    return sum(len(word.encode()) for word in _WORD.findall(text[:400]) if word.lower() not in _COMMON_WORDS)


def diff_lines(diff: str) -> list[DiffLine]:
    """Agents replace whole passages. A line that is both removed and added in one is given as kept."""
    lines: list[DiffLine] = []
    removed: list[DiffLine] = []
    added: list[DiffLine] = []
    for raw in _with_gaps(diff):
        if raw.startswith(_FILE_HEADERS):
            continue
        line = _parsed(raw)
        if line.sign != ADDED and (added or line.sign != REMOVED):
            lines += _matched_up(removed, added)
            removed, added = [], []
        {ADDED: added, REMOVED: removed}.get(line.sign, lines).append(line)
    return lines + _matched_up(removed, added)


def _with_gaps(diff: str) -> list[str]:
    """Of a long edit's middle only single lines are kept, between two marks. They did not follow each other."""
    head, *middle = diff.split(f"\n{CUT_MARK}\n")
    if len(middle) == 2:
        middle[0] = middle[0].replace("\n", f"\n{CUT_MARK}\n")
    return f"\n{CUT_MARK}\n".join([head, *middle]).split("\n")


def _parsed(raw: str) -> DiffLine:
    if raw[:1] in (ADDED, REMOVED, KEPT, ""):
        return DiffLine(raw[:1] or KEPT, raw[1:], line_key(raw[1:]))
    return DiffLine(GAP, raw, "")


def _matched_up(removed: list[DiffLine], added: list[DiffLine]) -> list[DiffLine]:
    if not removed or not added:
        return removed + added
    is_long = len(removed) + len(added) > _MOST_COMPARED
    matcher = SequenceMatcher(None, [line.key for line in removed], [line.key for line in added], autojunk=is_long)
    lines = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if change == "equal":
            lines += [line._replace(sign=KEPT) for line in added[new_start:new_end]]
        else:
            lines += removed[old_start:old_end] + added[new_start:new_end]
    return lines
