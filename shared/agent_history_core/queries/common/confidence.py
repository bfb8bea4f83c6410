"""Whether a hit is a good match: how much of the query it holds, with each word weighed by its rarity.

A score cannot tell, since it is relative to the best hit, however poor that is.
"""

import re
from typing import NamedTuple

from agent_history_core.extract import terms
from agent_history_core.index.passages import Field, field_of, rows_within
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.query_text import stems_of
from agent_history_core.queries.common.question import Question, Term

_STRONG_SHARE = 0.66

# What a word counts for, where the turn's talk, commands and failures do not hold it as it was typed.
_ELSEWHERE_IN_SESSION = 0.6
_CREDITS = {Field.CHANGE: 0.7, Field.OUTPUT: 0.7, Field.READING: 0.3}
_CORRECTED = 0.6

# What a word weighs, beside its rarity.
_LACKING_NAME = 3.0  # the same work done with another product is not what was asked for
_UNHEARD_OF = 2.0
_LACKING_NUMBER = 0.3  # those in a pasted error differ from run to run
_PAIR = 0.5  # CJK pairs overlap
_LACKING_PAIR = 0.15  # and most of those that history lacks only straddle two words

# Words with which one asks about the past, and which the past itself need not hold.
FRAME_WORDS = frozenset(
    stems_of(
        """actually after again ago agree already before cause choose chose conclude decide decision earlier end
        eventually ever exactly final finally find found get go going got happen instead keep kept last later long made
        make many much need originally pick previously rather really reason recall remember said say settle still take
        took turn use used want way went yesterday"""
    )
)
_NAME = re.compile(r"(?<=[^\W_] )[A-Z]\w*")  # a capital that does not open a sentence


class Match(NamedTuple):
    """How well one hit answers one question."""

    share: float = 0.0  # of the query's weight, up to 1
    missing: tuple[str, ...] = ()  # the words that its session lacks, or else those that its turn does

    @property
    def is_strong(self) -> bool:
        return self.share >= _STRONG_SHARE


def no_match(question: Question) -> Match:
    """For a question without hits."""
    return Match(0.0, _as_typed(question, [term for term in _telling(question) if not term.rows]))


def match(history: History, question: Question, ref: BlockRef) -> Match:
    """How much of the question the block's turn holds, and for less credit, the rest of its session."""
    session = history.session(ref.session)
    in_turn = {block.id for block in history.turn(ref.file, ref.turn)}
    in_session = history.snapshot.selected_block_ids(Selection(session=ref.session))
    in_heading = set(stems_of(f"{session.project} {session.branch} {session.title}"))
    capitalised = set(terms.query_words(" ".join(_NAME.findall(question.text))))
    names = {question.stem_of(word) for word in question.words if word in capitalised}
    corrected = {question.stem_of(change.word) for change in question.corrections}
    total = held = 0.0
    not_in_session, not_in_turn = [], []
    for term in _telling(question):
        here = 1.0 if in_heading.intersection(term.stems) else _credit(term, in_turn)
        credit = here if here == 1 else max(here, _ELSEWHERE_IN_SESSION * _credit(term, in_session))
        if term.stem in corrected:
            credit *= _CORRECTED
        weight = term.weight * _importance(term, credit, term.stem in names)
        total += weight
        held += weight * credit
        if not credit:
            not_in_session.append(term)
        elif not here:
            not_in_turn.append(term)
    found = Match(held / total if total else 0.0)
    return found._replace(missing=_as_typed(question, not_in_session or ([] if found.is_strong else not_in_turn)))


def _telling(question: Question) -> list[Term]:
    """Its terms, with or without hits. Those that only frame it are left out, unless there are no others."""
    every = [*question.terms, *question.absent]
    return [term for term in every if term.stem not in FRAME_WORDS] or every


def _credit(term: Term, blocks: set[int]) -> float:
    fields = {field_of(row) for row in rows_within(term.rows, blocks)}
    return max((_CREDITS.get(Field(field), 1.0) for field in fields), default=0.0)


def _importance(term: Term, credit: float, is_name: bool) -> float:
    if terms.is_unspaced(term.word):
        return _PAIR if credit else _LACKING_PAIR
    if term.word[0].isdigit() and not credit:
        return _LACKING_NUMBER
    return (_LACKING_NAME if is_name and credit < 1 else 1.0) * (1.0 if term.rows else _UNHEARD_OF)


def _as_typed(question: Question, lacking: list[Term]) -> tuple[str, ...]:
    """In the query's order and before any correction."""
    stems = {term.stem for term in lacking}
    return tuple(word for word in dict.fromkeys(question.words) if question.stem_of(word) in stems)
