"""Correcting a word that has no hits."""

from agent_history_core.extract import terms
from agent_history_core.index.projections import vocabulary
from agent_history_core.index.store.snapshot import Snapshot

_SHORTEST = 4
_TWO_SLIPS_FROM = 7


def correct(snapshot: Snapshot, word: str) -> str | None:
    """The most used indexed word that is one slip away, or two for a long word."""
    if len(word) < _SHORTEST or not terms.is_correctable(word) or word in terms.STOP_WORDS:
        return None
    slips = 2 if len(word) >= _TWO_SLIPS_FROM else 1
    lengths = range(len(word) - slips, len(word) + slips + 1)
    if likeliest := _closest(snapshot, word, vocabulary.words_beginning(snapshot, lengths, word[0]), 1):
        return likeliest
    # A slip seldom hits both ends of a word, so one end must fit; that leaves a tenth of the words to compare.
    return _closest(snapshot, word, vocabulary.words_beginning_or_ending(snapshot, lengths, word[0], word[-2:]), slips)


def _closest(snapshot: Snapshot, word: str, known: list[str], slips: int) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    close = process.extract(word, known, scorer=OSA.distance, score_cutoff=slips, limit=None)
    distances = {str(other): distance for other, distance, _ in close if distance}
    return min(distances, key=lambda other: (distances[other], -vocabulary.uses(snapshot, other), other), default=None)
