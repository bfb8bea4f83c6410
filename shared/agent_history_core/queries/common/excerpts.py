"""Choosing the piece of a passage that shows why it matched."""

import re
from collections import defaultdict
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from agent_history_core.extract import terms
from agent_history_core.extract.redact import ascii_lower
from agent_history_core.index.passages import BLOCK_SHIFT, OUTPUT_BIT, position_of
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import Term
from agent_history_core.sources.events import Message

CHARS = 300
_WIDEST_MATCH = CHARS * 3 // 4
_OCCURRENCES = 30  # of each term that are considered
_MISSES_PER_OCCURRENCE = 20  # so many finds inside other words use up as much of the search as one occurrence
_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789")
_ACCENTED = re.compile("[\u00c0-\u024f]")
_ACCENTED_FIRST_BYTES = range(0xC3, 0xCA)  # in UTF-8. A long text is searched far faster for these
# The rest of a word, in any script that has spaces.
_WORD_END = re.compile(f"[a-zß-öø-ɏ\u0370-\u0588\u0620-\u065f{terms.INDIC}]{{0,12}}")
_FIRST_WITHOUT_BOUNDS = "\u0590"  # from here on, scripts have no spaces, or their stemmers take off prefixes
_Place = tuple[int, int, Term]  # where a term's beginning starts and ends in a text


class Passage(NamedTuple):
    """A message's text or its output, and where it stands."""

    block: int
    position: int
    is_output: bool
    message: Message

    @property
    def text(self) -> str:
        return self.message.output if self.is_output else self.message.text


class Excerpt(NamedTuple):
    """A piece of a text on one line, with the weight of the terms in it and their spellings there."""

    text: str
    start: int
    weight: float
    matches: list[str]


class _Window(NamedTuple):
    weight: float = 0.0
    begin: int = 0
    end: int = 0


def passage(history: History, row: int) -> Passage:
    block, position = row >> BLOCK_SHIFT, position_of(row)
    return Passage(block, position, bool(row & OUTPUT_BIT), history.messages(block)[position])


def holds_phrase(text: str, phrase: str) -> bool:
    """Whether the phrase's words stand in the text in order, with only spaces or punctuation between."""
    words = re.findall(r"[^\W_]+", terms.folded(phrase))
    if not words:
        return False
    pattern = re.escape(words[0])  # a literal opens the pattern, since that is found fastest
    if words[0].isascii():
        pattern += rf"(?<![a-z0-9]{pattern})"
    pattern += "".join(rf"[\W_]{{0,40}}+{re.escape(word)}" for word in words[1:])
    if words[-1].isascii():
        pattern += "(?![a-z0-9])"
    lower = terms.folded(text) if not phrase.isascii() or _has_accents(text) else ascii_lower(text)
    return bool(re.search(pattern, lower))


def excerpt(text: str, found: list[Term]) -> Excerpt:
    """The window that holds the greatest weight of distinct terms, marked where it is cut."""
    matches = sorted(places(text, found), key=itemgetter(0))
    window = _densest(matches)
    start = _start_before(text, window)
    end = start + CHARS
    shown = ("…" if start > 0 else "") + " ".join(text[start:end].split()) + ("…" if end < len(text) else "")
    words = {text[first : _word_end(text, last)] for first, last, _ in matches if start <= first < end}
    return Excerpt(shown, start, window.weight, sorted(words))


def _start_before(text: str, window: _Window) -> int:
    """A third of the spare room goes before the match. The excerpt begins with its line, or else with a word."""
    if len(text) <= CHARS:
        return 0
    spare = CHARS - (window.end - window.begin)
    start = max(0, min(window.begin - spare // 3, len(text) - CHARS))
    start = max(start, text.rfind("\n", start, window.begin) + 1)
    is_inside_a_word = start > 0 and not text[start - 1].isspace()
    space = text.find(" ", start, window.begin)
    return space + 1 if is_inside_a_word and 0 <= space < start + 20 else start


@lru_cache(maxsize=256)
def _needles(word: str, stem: str, forms: tuple[str, ...]) -> list[str]:
    """What a term's forms begin with."""
    found = {_needle(word, stem), *(_needle(form, terms.stem(form)) for form in forms)}
    return sorted(needle for needle in found if not needle.startswith(tuple(found - {needle})))


def _needle(word: str, stem: str) -> str:
    """What every form of the word begins with: the stem of `copy` is `copi`. An Arabic one may lack a prefix."""
    if stem in word:
        return stem if len(stem) > 1 else word[:2]
    differing = (number for number, (one, other) in enumerate(zip(word, stem, strict=False)) if one != other)
    return word[: max(next(differing, len(stem)), 2)]


def _has_accents(text: str) -> bool:
    encoded = text.encode(errors="replace")
    return any(map(encoded.__contains__, _ACCENTED_FIRST_BYTES)) and bool(_ACCENTED.search(text))


def _lower_in_place(text: str, found: list[Term]) -> str:
    """The text in lower case, with each character where it was. Folding is slow, and done only where it matters."""
    if text.isascii() or (all(term.word.isascii() for term in found) and not _has_accents(text)):
        return ascii_lower(text)
    folded = terms.folded(text)
    return folded if len(folded) == len(text) else text.lower().ljust(len(text))[: len(text)]


def places(text: str, found: list[Term]) -> list[_Place]:
    """Where each term begins a word, or a part of an identifier."""
    lower, matches = _lower_in_place(text, found), []
    has_sharp_s = "ß" in lower  # the index spells it as two letters
    for term in found:
        needles = _needles(term.word, term.stem, term.forms)
        if has_sharp_s:
            needles = needles + [needle.replace("ss", "ß") for needle in needles if "ss" in needle]
        for needle in needles:
            if needle in lower:
                matches += [(at, at + len(needle), term) for at in _starts(needle, text, lower)]
    return matches


def _starts(needle: str, text: str, lower: str) -> list[int]:
    starts, at, effort = [], -1, _OCCURRENCES * _MISSES_PER_OCCURRENCE
    size, has_word_bounds = len(needle), needle[:1] < _FIRST_WITHOUT_BOUNDS
    is_a_letter = _LETTERS.__contains__ if needle.isascii() else str.isalpha
    while effort > 0 and (at := lower.find(needle, at + 1)) >= 0:
        is_inside_a_word = at and is_a_letter(lower[at - 1]) and not text[at].isupper()
        is_a_short_prefix = size < 3 and lower[at + size : at + size + 1] in _LETTERS
        if has_word_bounds and (is_inside_a_word or is_a_short_prefix):
            effort -= 1
        else:
            effort -= _MISSES_PER_OCCURRENCE
            starts.append(at)
    return starts


def _word_end(text: str, position: int) -> int:
    found = _WORD_END.match(text, position)
    return found.end() if found else position


def _densest(places: list[_Place]) -> _Window:
    """Slide a window over the places. Its first leaves when the window is too wide, or holds that term again."""
    best, first, weight = _Window(), 0, 0.0
    if places:
        best = _Window(0.0, places[0][0], places[0][1])
    inside: dict[str, int] = defaultdict(int)
    for last, (_, end, term) in enumerate(places):
        if not inside[term.stem]:
            weight += term.weight
        inside[term.stem] += 1
        begin, _, leaving = places[first]
        while first < last and (end - begin > _WIDEST_MATCH or inside[leaving.stem] > 1):
            inside[leaving.stem] -= 1
            if not inside[leaving.stem]:
                weight -= leaving.weight
            first += 1
            begin, _, leaving = places[first]
        if weight > best.weight + 1e-9:
            best = _Window(weight, begin, end)
    return best
