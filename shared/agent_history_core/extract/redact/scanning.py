"""What the finders of secrets share."""

import string

Span = tuple[int, int]
# Parts of patterns. A text may lie within a string of JSON, and that within another, with backslashes to show for it.
ANY_QUOTE = r"""(?:\\{0,7}["'`]|&quot;)"""
NEWLINE = r"(?:\n|\\{1,4}n)"
_SPACE = ord(" ")  # found quicker as a number


def ascii_lower(text: str) -> str:
    """A lower-case copy in which every character keeps its place. Non-ASCII ones become `?`."""
    return text.encode("ascii", "replace").lower().decode()


class Runs:
    """Finds the long stretches of certain characters, far faster than a regex does."""

    def __init__(self, symbols: str) -> None:
        """The characters are ASCII's letters and digits, and `symbols`."""
        members = (string.ascii_letters + string.digits + symbols).encode()
        self._table = bytes(ord("x" if byte in members else " ") for byte in range(256))

    def within(self, ascii_text: bytes, shortest: int) -> list[Span]:
        if len(ascii_text) < shortest:
            return []
        shape, run = ascii_text.translate(self._table) + b" ", b"x" * shortest
        runs = []
        end = 0
        while (start := shape.find(run, end)) >= 0:
            end = shape.find(_SPACE, start + shortest)
            runs.append((start, end))
        return runs


def line_before(text: str, position: int, most: int = 200) -> str:
    """What stands before a position on its line."""
    return text[max(0, position - most) : position].rpartition("\n")[2]
