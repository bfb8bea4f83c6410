"""Correcting a word that has no hits."""

import sqlite3

from agent_history_core.extract import terms

_SHORTEST = 4
_TWO_SLIPS_FROM = 7


def correct(db: sqlite3.Connection, word: str) -> str | None:
    """The most used indexed word that is one slip away, or two for a long word."""
    if len(word) < _SHORTEST or not terms.is_correctable(word) or word in terms.STOP_WORDS:
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    # A slip seldom hits both ends of a word, so one end must fit; that leaves a tenth of the words to compare.
    slips = 1 + (len(word) >= _TWO_SLIPS_FROM)
    lengths = ", ".join(str(length) for length in range(len(word) - slips, len(word) + slips + 1))
    select = f"SELECT group_concat(word, ' ') FROM words WHERE length IN ({lengths}) AND "
    for allowed, condition, values in (
        (1, "word >= ? AND word < ?", (word[0], chr(ord(word[0]) + 1))),
        (slips, "(substr(word, 1, 1) = ? OR substr(word, -2) = ?)", (word[0], word[-2:])),
    ):
        known = (db.execute(select + condition, values).fetchone()[0] or "").split()
        close = process.extract(word, known, scorer=OSA.distance, score_cutoff=allowed, limit=None)
        if close := [match for match in close if match[1]]:
            uses = "SELECT uses FROM words WHERE length = ? AND word = ?"
            return str(min((d, -db.execute(uses, (len(w), w)).fetchone()[0], w) for w, d, _ in close)[2])
    return None
