"""Completing the last word of a query that is still being typed."""

import re

from agent_history_core.extract import terms
from agent_history_core.index.projections import vocabulary
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.types import Correction

_LONGEST = 40  # of the words in the vocabulary
_LAST_WORD = re.compile(rf"(?<![^\W_])[^\W\d_]{{3,{_LONGEST - 1}}}$")  # fewer letters could begin almost anything


def completed(snapshot: Snapshot, query: str) -> tuple[str, list[Correction]]:
    """A last word that nobody has used gives way to the most used one that begins with it."""
    last = _LAST_WORD.search(query)
    word = terms.folded(last[0]) if last else ""
    if not last or not word or word in terms.STOP_WORDS or vocabulary.uses(snapshot, word):
        return query, []
    longer = vocabulary.words_beginning(snapshot, range(len(word) + 1, _LONGEST + 1), word)
    if not longer:
        return query, []
    likeliest = min(longer, key=lambda other: (-vocabulary.uses(snapshot, other), other))
    return query[: last.start()] + likeliest, [Correction(word, likeliest)]
