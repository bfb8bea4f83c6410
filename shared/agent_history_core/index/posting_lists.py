"""Posting lists as arrays of rising rowids, and their packed form of three bytes for each posting."""

from collections.abc import Iterable, Sequence

from agent_history_core.index.passages import FIELD_SHIFT, WEIGHT_MASK
from agent_history_core.system.arrays import Flags, Integers, np

_LOW_BITS = WEIGHT_MASK.bit_length()
_LONG_GAP = 0xFFFF  # stands for a gap that two bytes cannot hold
_HEADER_BYTES = 8
_SIEVE_HOLES = 1 << 19


def as_array(rows: Sequence[int]) -> Integers:
    """It costs nothing for what `as_sequence` gave."""
    return np.asarray(rows, np.int64)


def as_sequence(rows: Integers) -> Sequence[int]:
    """A view whose items are Python's own numbers, for code that looks at a few of them."""
    return rows.data


def parsed(text: str | None) -> Integers:
    """From SQLite's `group_concat`. One string of rowids is far quicker to fetch than a row for each."""
    return np.fromstring(text, np.int64, sep=",") if text else np.empty(0, np.int64)


def pack(rows: Integers) -> bytes:
    """The count, the gaps between the passages' places, each one's field and length, and then the long gaps."""
    gaps = np.diff(rows >> _LOW_BITS, prepend=0)
    parts = (np.minimum(gaps, _LONG_GAP).astype("<u2"), rows.astype("u1"), gaps[gaps >= _LONG_GAP].astype("<i8"))
    return len(rows).to_bytes(_HEADER_BYTES, "little") + b"".join(part.tobytes() for part in parts)


def unpack(packed: bytes) -> Integers:
    """Raises ValueError if `pack` cannot have made it."""
    count = int.from_bytes(packed[:_HEADER_BYTES], "little")
    if not 0 <= _HEADER_BYTES + 3 * count <= len(packed):
        raise ValueError("a packed list is cut short")
    short_gaps = np.frombuffer(packed, "<u2", count, _HEADER_BYTES)
    rows = short_gaps.astype(np.int64)
    if long_gaps := packed[_HEADER_BYTES + 3 * count :]:
        rows[short_gaps == _LONG_GAP] = np.frombuffer(long_gaps, "<i8")
    rows.cumsum(out=rows)
    rows <<= _LOW_BITS
    rows |= np.frombuffer(packed, "u1", count, _HEADER_BYTES + 2 * count)
    return rows


def begins_a_run(values: Integers) -> Flags:
    """Which of some sorted values differ from the one before them."""
    differs = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def union(lists: Iterable[Integers]) -> Integers:
    filled = [rows for rows in lists if len(rows)]
    if len(filled) < 2:
        return filled[0] if filled else np.empty(0, np.int64)
    rows = np.concatenate(filled)
    rows.sort(kind="stable")  # which merges the sorted runs
    return rows[begins_a_run(rows)]


def are_among(rows: Integers, others: Integers) -> Flags:
    """For each of `rows`, whether `others` holds it. It costs in proportion to `rows`."""
    if not len(others):
        return np.zeros(len(rows), np.bool_)
    held: Flags = others.take(others.searchsorted(rows), mode="clip") == rows
    return held


def without(rows: Integers, few: Integers) -> Integers:
    held = few[are_among(few, rows)] if len(few) else few
    return np.delete(rows, rows.searchsorted(held)) if len(held) else rows


class Sieve:
    """Lets through each passage of some lists, and few others. That is far quicker than being exact."""

    def __init__(self, lists: Iterable[Integers]) -> None:
        self._is_open = np.zeros(_SIEVE_HOLES, np.bool_)
        for rows in lists:
            self._is_open[self._holes(rows)] = True

    def passed(self, rows: Integers) -> Integers:
        return rows.compress(self._is_open.take(self._holes(rows)))

    @staticmethod
    def _holes(rows: Integers) -> Integers:
        return rows >> _LOW_BITS & (_SIEVE_HOLES - 1)


def in_fields(rows: Integers, fields: Iterable[int]) -> Integers:
    wanted = np.zeros((WEIGHT_MASK >> FIELD_SHIFT) + 1, np.bool_)
    wanted[list(fields)] = True
    return rows.compress(wanted[(rows & WEIGHT_MASK) >> FIELD_SHIFT])
