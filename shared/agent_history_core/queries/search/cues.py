"""Words that tell what kind of answer a question wants, and what kind a sentence gives.

They cover English, and a few common forms in other languages. Without them, the query's own words still decide.
"""

import re
from typing import NamedTuple


def _any_of(words: str, unspaced: str = "") -> re.Pattern[str]:
    """For text in lower case. `unspaced` are in scripts that have no word bounds."""
    return re.compile(rf"\b(?:{words})\b" + (f"|{unspaced}" if unspaced else ""))


_ASKS_WHY = _any_of("why|what (?:caus|kept|made|broke)\\w*|por qu[eé]|pourquoi|warum|почему", "[為为]什|なぜ|왜")
_ASKS_A_NUMBER = _any_of(
    "how (?:many|long|much|short|big|large|fast|often)|version|number|limit|size|timeout|value|port|quant[oa]s|combien",
    "多少",
)
_ASKS_THE_OUTCOME = _any_of(
    "end(?:ed)? up|decided?|(?:go|went) with|settled?|final(?:ly)?|still|in the end|eventually"
    "|really|actually|after|now",
    "最[後后終终]",
)
GIVES_A_CAUSE = _any_of(
    "because|caus(?:e|ed|es|ing)|the (?:real |actual )?(?:issue|problem|bug|reason|culprit)|due to|(?:that's|is) why"
    "|since|so (?:that|the|it)|which means|found it|turns out|porque|parce que|weil|потому",
    "因[為为]|原因|根因|[導导]致",
)
DENIES = re.compile(r"\b(?:not|never|no|only|without|but)\b|n['’]t\b")
GIVES_A_NUMBER = re.compile(r"(?<!^)\d")  # not that of an item
CHANGES_COURSE = _any_of(
    "instead|rather than|actually|you['’]re (?:absolutely )?right|good (?:point|catch|call)|i was wrong|correction"
    "|turns out|no longer|revert(?:ed|ing)?|after all|second thoughts?|switch(?:ed|ing)? (?:back|to)|go(?:ing)? with"
    "|change (?:it|that|this) to|scratch that|never ?mind|undo|roll(?:ed)? back|na verdade|em vez|plutôt|stattdessen",
    "改[為为成用]|不再",
)


class Wanted(NamedTuple):
    """What a question asks for."""

    cause: bool
    number: bool
    outcome: bool  # how it ended, and not what was first proposed


def wanted_by(question: str) -> Wanted:
    lower = question.lower()
    return Wanted(*(bool(pattern.search(lower)) for pattern in (_ASKS_WHY, _ASKS_A_NUMBER, _ASKS_THE_OUTCOME)))
