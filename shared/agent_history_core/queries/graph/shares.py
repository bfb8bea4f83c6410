"""How much of a query a message, a turn or a short text holds, with each word weighed by its rarity."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from agent_history_core.index.passages import Field, field_of, position_of, rows_within
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.query_text import stems_of
from agent_history_core.queries.common.question import Question, Term

SOME_WORDS, HALF_THE_WORDS, MOST_WORDS, ALL_WORDS = 0.25, 0.5, 0.6, 0.9
_TALK = (Field.PROMPT, Field.ANSWER)
_MOST_WHOLES = 20  # the rarest terms, in which parts are looked for
_A_PART = 0.25  # what `show` counts for, beside `ShowFile`
_SIDE_BY_SIDE = 3  # words, within which two of the query's stand together


class Spot(NamedTuple):
    """Where a message stands."""

    ref: BlockRef
    position: int


class Shares:
    """Shares are of the most that any message in the `matching` blocks holds, since history may lack some words."""

    def __init__(self, question: Question, matching: Iterable[BlockRef]) -> None:
        self._terms = [_without_its_echo(term, question.terms) for term in question.terms]
        self._stems = {term.stem for term in self._terms}
        self._by_block: dict[int, dict[int, float]] = {}
        self._most = max((weight for ref in matching for weight in self._weights(ref).values()), default=1)

    def at(self, spot: Spot) -> float:
        return min(1, self._weights(spot.ref).get(spot.position, 0) / self._most)

    def of_blocks(self, blocks: Iterable[BlockRef]) -> float:
        """That of their best message."""
        return min(1, max((weight for ref in blocks for weight in self._weights(ref).values()), default=0) / self._most)

    def of_talk(self, blocks: Iterable[BlockRef]) -> float:
        """What the prompts and answers of some blocks hold between them."""
        ids = {ref.id for ref in blocks}
        held = (term for term in self._terms if any(field_of(row) in _TALK for row in rows_within(term.rows, ids)))
        return min(1, sum(term.weight for term in held) / self._most)

    def of_text(self, text: str) -> float:
        held = self._stems.intersection(stems_of(text))
        return min(1, sum(term.weight for term in self._terms if term.stem in held) / self._most) if held else 0.0

    def is_scattered(self, text: str) -> bool:
        """Whether no two words of the query stand together in a text, so that it may hold them by chance."""
        wanted, stems = self._stems, stems_of(text)
        windows = (stems[start : start + _SIDE_BY_SIDE] for start in range(len(stems)))
        return len(wanted) > 1 and all(len(wanted.intersection(window)) < 2 for window in windows)

    def _weights(self, ref: BlockRef) -> dict[int, float]:
        """By position. A file that was only looked at holds many words by chance, and counts for nothing."""
        if ref.id not in self._by_block:
            weights = self._by_block[ref.id] = defaultdict(float)
            for term in self._terms:
                rows = rows_within(term.rows, [ref.id])
                for position in {position_of(row) for row in rows if field_of(row) != Field.READING}:
                    weights[position] += term.weight
        return self._by_block[ref.id]


def _without_its_echo(term: Term, terms: list[Term]) -> Term:
    """A name is searched for whole and by its parts, and would outweigh the query's other words."""
    is_a_part = any(term.word != whole.word and term.word in whole.word for whole in terms[:_MOST_WHOLES])
    return term._replace(weight=term.weight * _A_PART) if is_a_part else term
