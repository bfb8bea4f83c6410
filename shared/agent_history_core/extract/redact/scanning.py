"""What the finders of secrets share."""

import string

Span = tuple[int, int]

# The table turns each character that a token or base64 can hold into an `x`, and every other byte into a space.
_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-+/=.").encode()
_AS_RUNS = bytes(ord("x" if byte in _TOKEN_BYTES else " ") for byte in range(256))
_RUN = b"x" * 20


def ascii_lower(text: str) -> str:
    """A lower-case copy in which every character keeps its place. Non-ASCII ones become `?`."""
    return text.encode("ascii", "replace").lower().decode()


def long_runs(text: str) -> list[str]:
    """The stretches of 20 or more token characters. Every token lies within one, so most text needs no other search."""
    shape = text.encode("ascii", "replace").translate(_AS_RUNS) + b" "
    runs = []
    end = 0
    while (start := shape.find(_RUN, end)) >= 0:
        end = shape.find(b" ", start)
        runs.append(text[start:end])
    return runs


def line_before(text: str, position: int, most: int = 200) -> str:
    """What stands before a position on its line."""
    return text[max(0, position - most) : position].rpartition("\n")[2]
