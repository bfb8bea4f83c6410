"""The passage: a message's text or its output, as the unit of the text index.

A passage's rowid is block | message (6 bits) | is output (1) | field (3) | length class (5). Ranking thus needs only
the rowids in a posting list, and never FTS5's own bm25(), which costs ten times as much for each match.
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from enum import IntEnum

BLOCK_SHIFT = 15
MESSAGE_SHIFT = 9
OUTPUT_BIT = 1 << 8
FIELD_SHIFT = 5
SLOT_MASK = (1 << BLOCK_SHIFT) - 1  # all but the block
WEIGHT_MASK = OUTPUT_BIT - 1  # the field and the length class, which are all that BM25 needs
LENGTH_MASK = (1 << FIELD_SHIFT) - 1


class Field(IntEnum):
    """What kind of text a passage is."""

    PROMPT = 0
    ANSWER = 1
    NOTE = 2
    COMMAND = 3
    CHANGE = 4  # an edit, or a tool's input
    FAILURE = 5
    OUTPUT = 6
    READING = 7  # a file or listing that the agent looked at


def length_class(tokens: int) -> int:
    """Twice the binary logarithm, rounded down."""
    return min(LENGTH_MASK, (tokens * tokens).bit_length() - 1)


def slot(message: int, is_output: bool, field: Field, tokens: int) -> int:
    """A passage's rowid, without its block."""
    output = OUTPUT_BIT if is_output else 0
    return message << MESSAGE_SHIFT | output | field << FIELD_SHIFT | length_class(tokens)


def row_of_text(block: int, position: int) -> int:
    """Enough of a rowid to read a message's text by. It has no field and no length."""
    return block << BLOCK_SHIFT | position << MESSAGE_SHIFT


def field_of(rowid: int) -> int:
    return (rowid & WEIGHT_MASK) >> FIELD_SHIFT


def position_of(rowid: int) -> int:
    """Its message's place in the block."""
    return (rowid & SLOT_MASK) >> MESSAGE_SHIFT


def rows_within(rows: Sequence[int], blocks: Collection[int]) -> list[int]:
    """A posting list's passages in some blocks. It is quickest for blocks that lie together, as a session's do."""
    if not blocks:
        return []
    start, end = bisect_left(rows, min(blocks) << BLOCK_SHIFT), bisect_left(rows, (max(blocks) + 1) << BLOCK_SHIFT)
    return [row for row in rows[start:end] if row >> BLOCK_SHIFT in blocks]
