"""What a sentence is for and what it is against, so that a later one can be seen to repeat it or to take it back."""

import re

from agent_history_core.extract import standing_cues as cues
from agent_history_core.extract.outlines import terms_of

_EMPTY_TERMS = terms_of(
    "always please use using make sure ensure remember must yes ok okay let again ever prefer need now longer anymore"
    " more actually directly manually hand"
)
_CONDITION = re.compile(rf"{cues.EXCEPTION}|{cues.UNASKED.pattern}")
_NOT_ASKING_FIRST = cues.words(rf"(?:{cues.NEGATION.pattern}) (?:\w+ ){{0,2}}ask(?:ing)? (?:\w+ ){{0,2}}before")


def stance(plain: str) -> tuple[frozenset[str], frozenset[str]]:
    """The terms that are wanted and those that are rejected. A negation reaches to the end of its clause."""
    if retraction := cues.RETRACTION.search(plain):  # of a demand or of a ban
        subject = _terms([cues.CLAUSE_END.split(plain[retraction.end() :])[0]])
        return subject, subject
    wanted, rejected = [], []
    for clause in cues.CLAUSE_END.split(_as_order_or_ban(plain)):
        before, *after = cues.NEGATION.split(_CONDITION.split(clause)[0])
        wanted.append(before)
        rejected += after
    return _terms(wanted), _terms(rejected)


def _as_order_or_ban(plain: str) -> str:
    """To ask before doing something is not to do it, and not to ask is to do it."""
    plain = cues.PERMISSION.sub(" ", _NOT_ASKING_FIRST.sub(" ", cues.FOR_GOOD.sub(_its_negation, plain)))
    return cues.ASK_FIRST.sub(" never ", plain)


def _its_negation(phrase: re.Match[str]) -> str:
    return " never " if cues.NEGATION.search(phrase[0]) else " "


def _terms(pieces: list[str]) -> frozenset[str]:
    return terms_of(" ".join(pieces)) - _EMPTY_TERMS
