"""Choosing the piece of a passage that shows why it matched."""

import re
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from agent_history_core.extract import terms
from agent_history_core.extract.redact import ascii_lower
from agent_history_core.index.store.schema import BLOCK_SHIFT, MESSAGE_SHIFT, OUTPUT_BIT
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import Term
from agent_history_core.sources.events import Message

CHARS = 300
_OCCURRENCES = 30
_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789")
_ACCENTED = re.compile("[\u00c0-\u024f]")
_WORD_END = re.compile(r"[a-z]{0,12}|[A-Z]{0,12}")


class Passage(NamedTuple):
    block: int
    position: int
    is_output: bool
    message: Message

    @property
    def text(self) -> str:
        return self.message.output if self.is_output else self.message.text


class Excerpt(NamedTuple):
    text: str
    start: int
    weight: float
    matches: list[str]


def passage(history: History, row: int) -> Passage:
    block, position = row >> BLOCK_SHIFT, row % (1 << BLOCK_SHIFT) >> MESSAGE_SHIFT
    return Passage(block, position, bool(row & OUTPUT_BIT), history.messages(block)[position])


def holds_phrase(text: str, phrase: str) -> bool:
    """Whether the phrase's words stand in the text in order, with only spaces or punctuation between."""
    words = re.findall(r"[^\W_]+", terms.folded(phrase))
    if not words:
        return False
    first = re.escape(words[0])  # it opens the pattern, since a literal is found fastest
    before = rf"(?<![a-z0-9]{first})" * words[0].isascii()
    rest = "".join(rf"[\W_]{{0,40}}+{re.escape(word)}" for word in words[1:]) + "(?![a-z0-9])" * words[-1].isascii()
    lower = terms.folded(text) if not phrase.isascii() or _ACCENTED.search(text) else ascii_lower(text)
    return bool(re.search(first + before + rest, lower))


@lru_cache(maxsize=256)
def _needle(word: str, stem: str) -> str:
    """What every form of the word begins with: the stem of `copy` is `copi`."""
    same = next((n for n, (a, b) in enumerate(zip(word, stem, strict=False)) if a != b), len(stem))
    return word[: max(same, 2)]


def _places(text: str, found: list[Term]) -> list[tuple[int, int, Term]]:
    """Where each term begins a word, or a part of an identifier."""
    lower = ascii_lower(text)
    if not text.isascii() and (not all(term.word.isascii() for term in found) or _ACCENTED.search(text)):
        lower = folded if len(folded := terms.folded(text)) == len(text) else text.lower().ljust(len(text))[: len(text)]
    places = []
    for term in found:
        needle, at, effort = _needle(term.word, term.stem), -1, _OCCURRENCES * 20
        size, spaced = len(needle), needle.isascii()
        while effort > 0 and (at := lower.find(needle, at + 1)) >= 0:
            inside = at and lower[at - 1] in _LETTERS and not text[at].isupper()
            if spaced and (inside or (size < 3 and lower[at + size : at + size + 1] in _LETTERS)):
                effort -= 1
            else:
                effort -= 20
                places.append((at, at + size, term))
    return places


def excerpt(text: str, found: list[Term]) -> Excerpt:
    """The window that holds the greatest weight of distinct terms, marked where it is cut."""
    places = _places(text, found)
    places.sort(key=itemgetter(0))
    weight, first, last = _densest(places)
    begin, end = (places[first][0], places[last][1]) if places else (0, 0)
    start = max(0, min(begin - (CHARS - (end - begin)) // 3, len(text) - CHARS))
    start = max(start, text.rfind("\n", start, begin) + 1) if len(text) > CHARS else 0
    if start and not text[start - 1].isspace() and 0 <= (space := text.find(" ", start, begin)) < start + 20:
        start = space + 1
    shown = " ".join(text[start : start + CHARS].split())
    words = {text[a : _word_end(text, b)] for a, b, _ in places if start <= a < start + CHARS}
    return Excerpt("…" * (start > 0) + shown + "…" * (start + CHARS < len(text)), start, weight, sorted(words))


def _word_end(text: str, position: int) -> int:
    found = _WORD_END.match(text, position)
    return found.end() if found else position


def _densest(places: list[tuple[int, int, Term]]) -> tuple[float, int, int]:
    best, first, weight = (0.0, 0, 0), 0, 0.0
    inside: dict[str, int] = {}
    for last, (_, end, term) in enumerate(places):
        weight += 0 if inside.get(term.stem) else term.weight
        inside[term.stem] = inside.get(term.stem, 0) + 1
        while first < last and (end - places[first][0] > CHARS * 3 // 4 or inside[places[first][2].stem] > 1):
            leaving = places[first][2]
            inside[leaving.stem] -= 1
            weight -= 0 if inside[leaving.stem] else leaving.weight
            first += 1
        if weight > best[0] + 1e-9:
            best = (weight, first, last)
    return best
