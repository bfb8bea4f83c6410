"""What grep and its kind print before each line: `11:`, `12-`, `file:11:`, `file-12-`, `file.yml:`."""

from bisect import bisect_right

from agent_history_core.extract.redact.scanning import Span, line_before
from agent_history_core.system.secrets.patterns import lazy

_PATH = r"[\w./\\@~+()\[\]-]"
_FILE = rf"(?:{_PATH}{{0,200}}\.[a-z]{{1,10}})"
_MARGIN = (
    rf"\d{{1,7}}[:-]|(?:[A-Z]:(?=\\))?(?={_PATH}{{1,200}}+:|{_PATH}{{1,200}}-)"
    rf"(?:{_PATH}{{1,200}}+:\d{{1,7}}:|(?:{_FILE}|{_PATH}{{1,200}}?)-\d{{1,7}}-|{_FILE}[:-])"
)
_AT_START = lazy(rf"""(?:\{{?"\w{{1,40}}": ?"|")?(?:{_MARGIN})""")  # perhaps in a string of JSON
_AFTER_NEWLINE = lazy(rf"\n({_MARGIN})")
_REACH = 400


def end_of_margin(text: str, line_start: int = 0) -> int:
    margin = _AT_START.match(text, line_start)
    return margin.end() if margin else line_start


def after_margin(text: str, position: int) -> str | None:
    """What stands between a line's margin and a position. None if no margin stands before it."""
    line = line_before(text, position, _REACH).rpartition("\\n")[2]
    end = end_of_margin(line)
    return line[end:] if end else None


class Unmargined:
    """A text without its margins, as the file had it, and the way from a place in one to that in the other."""

    def __init__(self, text: str) -> None:
        lines = text.replace("\\n", " \n")  # those in a string of JSON too; each character keeps its place
        margins = [(0, end_of_margin(lines)), *(found.span(1) for found in _AFTER_NEWLINE.finditer(lines))]
        self._outer = [end for _, end in margins]  # where each piece begins, with the margins and without
        self._inner = [0]
        pieces = []
        for start, end in zip(self._outer, [*(start for start, _ in margins[1:]), len(text)], strict=True):
            pieces.append(text[start:end])
            self._inner.append(self._inner[-1] + len(pieces[-1]))
        self._inner.pop()
        self.text = "".join(pieces)

    def inner(self, position: int) -> int:
        piece = max(0, bisect_right(self._outer, position) - 1)
        return max(0, self._inner[piece] + position - self._outer[piece])

    def outer(self, span: Span) -> Span:
        return self._outer_place(span[0]), self._outer_place(span[1] - 1) + 1

    def _outer_place(self, position: int) -> int:
        piece = bisect_right(self._inner, position) - 1
        return self._outer[piece] + position - self._inner[piece]
