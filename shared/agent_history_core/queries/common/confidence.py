"""Whether a hit is a good match: how much of the query it holds, with each word weighed by its rarity.

A score cannot tell, since it is relative to the best hit, however poor that is.
"""

import re
from typing import NamedTuple

from agent_history_core.extract import terms
from agent_history_core.index.passages import Field, field_of, rows_within
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import Question, Term, stems_of

_STRONG_SHARE = 0.7
_ELSEWHERE_IN_SESSION = 0.6  # what a word counts for that the session holds, but not the turn
_ONLY_PRINTED = 0.7  # or that only tools were given or printed
_ONLY_READ = 0.4  # or that only stands in a file that the agent looked at
_NAME_WEIGHT = 2.0  # the same work done with another product is not what was asked for
_FRAME_WEIGHT = 0.3
_PAIR_WEIGHT = 0.3  # of a CJK pair that history lacks: most of these only straddle two words
# Words with which one asks about the past, and which the past itself need not hold.
_FRAME = frozenset(
    stems_of(
        """actually after again ago agree already before cause choose chose conclude decide decision earlier end
        eventually ever exactly final finally find found get go going got happen instead keep kept last later long made
        make many much need originally pick previously rather really reason recall remember said say settle still take
        took turn use used want way went yesterday"""
    )
)
_NAME = re.compile(r"(?<=[^\W_] )[A-Z]\w*")  # a capital that does not open a sentence
_CREDITS = {Field.CHANGE: _ONLY_PRINTED, Field.OUTPUT: _ONLY_PRINTED, Field.READING: _ONLY_READ}


class Match(NamedTuple):
    """How well one hit answers one question."""

    share: float = 0.0  # of the query's weight, up to 1
    missing: tuple[str, ...] = ()  # the words that its session lacks, or else those that its turn does

    @property
    def is_strong(self) -> bool:
        return self.share >= _STRONG_SHARE


def no_match(question: Question) -> Match:
    """For a question without hits."""
    return Match(0.0, _as_typed(question, question.absent or question.terms))


def match(history: History, question: Question, ref: BlockRef) -> Match:
    """How much of the question the block's turn holds, and for less credit, the rest of its session."""
    session = history.session(ref.session)
    in_turn = {block.id for block in history.turn(ref.file, ref.turn)}
    in_session = history.snapshot.selected_block_ids(Selection(session=ref.session))
    in_heading = set(stems_of(f"{session.project} {session.branch} {session.title}"))
    names = set(stems_of(" ".join(_NAME.findall(question.text))))
    total = held = 0.0
    not_in_session, not_in_turn = [], []
    for term in (*question.terms, *question.absent):
        here = 1.0 if term.stem in in_heading else _credit(term, in_turn)
        credit = here if here == 1 else max(here, _ELSEWHERE_IN_SESSION * _credit(term, in_session))
        weight = _weight(term, names)
        total += weight
        held += weight * credit
        if not credit:
            not_in_session.append(term)
        elif not here:
            not_in_turn.append(term)
    found = Match(held / total if total else 0.0)
    return found._replace(missing=_as_typed(question, not_in_session or ([] if found.is_strong else not_in_turn)))


def _credit(term: Term, blocks: set[int]) -> float:
    fields = {field_of(row) for row in rows_within(term.rows, blocks)}
    return max((_CREDITS.get(Field(field), 1.0) for field in fields), default=0.0)


def _weight(term: Term, names: set[str]) -> float:
    if term.stem in names:
        return term.weight * _NAME_WEIGHT
    if term.stem in _FRAME:
        return term.weight * _FRAME_WEIGHT
    if not term.rows and terms.is_unspaced(term.word):
        return term.weight * _PAIR_WEIGHT
    return term.weight


def _as_typed(question: Question, lacking: list[Term]) -> tuple[str, ...]:
    """In the query's order and before any correction, without the words that only frame the question."""
    stems = {term.stem for term in lacking}
    telling = stems - _FRAME or stems
    return tuple(word for word in dict.fromkeys(question.words) if question.stem_of(word) in telling)
