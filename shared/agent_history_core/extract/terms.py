"""Search terms: the one tokeniser that the index, the queries and the excerpts share.

A word becomes its stem, without accents: Porter's in Latin script, and in some others that of the script's main
language. An identifier also gives its parts, and a CJK run its character pairs. Changing the result needs a new
`schema.DERIVATION`.
"""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable

import Stemmer

from agent_history_core.system.secrets.patterns import lazy

STOP_WORDS = frozenset(
    """a about all also an and any are as at be been being but by can could couldn did didn do does doesn don done
    for from had has have he here how i if in into is it its just me my no not of on or our out over s she should so
    some t than that the their then there these they this those to up us was wasn we were what when where which who
    whom why will with would you your""".split()  # noqa: SIM905
)
_LONGEST = 64
_CACHED = 150_000
# A table that turns ASCII punctuation into spaces.
_SPACED = bytes(b if b > 127 or chr(b).isalnum() else ord(" ") for b in range(256))
_CPP, _C_SHARP = re.compile(r"\+\+(?<=[Cc]..)"), re.compile("# (?<=[Cc]..)")
# The parts of an identifier: a plural such as `URLs`, the `HTTP` or the `Server` of `HTTPServer`, or a number.
_PARTS = re.compile(r"[A-Z]{2,}+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]++|\d++")
# Thai, Japanese, Chinese and Korean, whose words cannot be found by splitting at spaces.
_UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
# The scripts of India and Sri Lanka, without their full stops. Their vowel signs are no letters to a pattern.
INDIC = "\u0900-\u0963\u0966-\u0df3"
# A run of those scripts, or a word in any other.
_RUNS = lazy(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]++|[{INDIC}])++)")
# Accents, but for the one that makes the Cyrillic short I; Hebrew and Arabic vowel marks; and joiners in Indic words.
_ACCENTS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u200c\u200d]"
    f"(?<![\u0418\u0438]\u0306)(?<![^{INDIC}][\u200c\u200d])"
)
# The Snowball stemmer for each script that shows a word's language well enough, by the script's name in Unicode.
_STEMMED_AS = {
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "DEVANAGARI": "hindi",
    "TAMIL": "tamil",
}
_SHORTEST_INFLECTED = 4
# A Russian stem has this vowel before its last K only where no ending follows. After a vowel it stands for a short I.
_FLEETING_VOWEL = re.compile("(?<=...)[\u043e\u0435]\u043a$")
_RUSSIAN_VOWELS = "\u0430\u0435\u0438\u043e\u0443\u044b\u044d\u044e\u044f"


class _Stemmers(threading.local):
    """Stemmers for each thread, since they cannot be shared."""

    def __init__(self) -> None:
        self.porter: Callable[[str], str] = Stemmer.Stemmer("porter", 0).stemWord
        self.others: dict[str, Callable[[str], str]] = {}


_stemmers = _Stemmers()


def stemmer(language: str) -> Callable[[str], str]:
    """For a language that the installed PyStemmer lacks, one that changes nothing."""
    if language not in _stemmers.others:
        _stemmers.others[language] = Stemmer.Stemmer(language, 0).stemWord if language in Stemmer.algorithms() else str
    return _stemmers.others[language]


def tokens(text: str) -> list[bytes]:
    """Split at ASCII punctuation and space. `words` finishes the job for each distinct token."""
    if "+" in text and _CPP.search(text):  # the search for one character is the quickest, and rules out most texts
        text = text.replace("C++", "cpp ").replace("c++", "cpp ")
    if "#" in text and _C_SHARP.search(text):
        text = text.replace("C# ", "csharp ").replace("c# ", "csharp ")
    return text.encode("utf-8", "replace").translate(_SPACED).split()


def words(token: bytes, query: bool = False) -> list[str]:
    """The lower-case words in a token. In a document, a CJK run also ends with its last character alone."""
    if token.isascii():
        return _with_parts(token.decode())
    found: list[str] = []
    for unspaced, word in _RUNS.findall(_unaccented(token.decode())):
        if unspaced:
            pairs = max(1, len(unspaced) - 1) if query else len(unspaced)
            found += [unspaced[start : start + 2] for start in range(pairs)]
        elif word.isascii():
            found += _with_parts(word)
        else:
            found.append(word.casefold()[:_LONGEST])
    return found


def _unaccented(text: str) -> str:
    """The Turkish dotless i becomes an i, since both have the same capital once the dot is gone."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).replace("\u0131", "i")


def folded(text: str) -> str:
    """Lower case, without accents. An ellipsis stays one character, so most texts keep their length."""
    return text.lower() if text.isascii() else _unaccented(text.replace("…", ".")).lower().replace("ς", "\u03c3")


def _with_parts(word: str) -> list[str]:
    """The word in lower case, and then its parts if it is in camel case."""
    lower = word.lower()
    if len(word) > _LONGEST or word == lower or word.isupper() or word[1:] == lower[1:]:
        return [lower[:_LONGEST]]
    parts = _PARTS.findall(word)
    random_looking = len(word) > 12 and len(word) < 3 * len(parts)
    if random_looking or len(parts) < 2:
        return [lower]
    return [lower, *map(str.lower, parts)]


def is_unspaced(word: str) -> bool:
    """Whether it is a pair of characters from a script that is written without spaces."""
    return not word.isascii() and bool(re.match(f"[{_UNSPACED}]", word))


def stem(word: str) -> str:
    if word.isascii():
        return word if len(word) < 3 else _stemmers.porter(word)
    if len(word) < _SHORTEST_INFLECTED:
        return word
    language = _STEMMED_AS.get(unicodedata.name(word[-1], "").partition(" ")[0])
    return _without_fleeting_vowel(stemmer(language)(word) or word) if language else word


def _without_fleeting_vowel(root: str) -> str:
    if not _FLEETING_VOWEL.search(root):
        return root
    return root[:-2] + ("\u0439" if root[-3] in _RUSSIAN_VOWELS else "") + root[-1]


def query_words(text: str) -> list[str]:
    return [word for token in tokens(text + " ") for word in words(token, query=True)]


class _Terms(dict[bytes, str]):
    """A token's terms, computed once. Looked up through `map`, so the loop over tokens runs in C."""

    def __missing__(self, token: bytes) -> str:
        if token.isdigit():
            token_terms = token[:_LONGEST].decode()
            token_spellings = ""
        else:
            parts = words(token)
            if len(parts) == 1:  # most tokens, and much quicker than the general case
                word = parts[0]
                token_terms = "" if word in STOP_WORDS else stem(word)
                token_spellings = word if is_correctable(word) else ""
            else:
                token_terms = " ".join([stem(word) for word in parts if word not in STOP_WORDS])
                token_spellings = " ".join(filter(is_correctable, parts))
        if len(token) <= _LONGEST:
            if len(self) >= _CACHED:
                release_memory()
            self[token] = token_terms
            _spellings[token] = token_spellings
        return token_terms


class _Spellings(dict[bytes, str]):
    """A token's words that a typo may be corrected to. Filled together with the terms."""

    def __missing__(self, token: bytes) -> str:
        return " ".join(filter(is_correctable, words(token)))


_terms, _spellings = _Terms(), _Spellings()
_STOP_TOKENS = {form.encode(): word for word in STOP_WORDS for form in (word, word.title(), word.upper())}
_STOP_TOKEN_SET = frozenset(_STOP_TOKENS)


def is_correctable(word: str) -> bool:
    return 3 <= len(word) <= 40 and word[0].isalpha() and (word.isalpha() or word[:-1].isalpha())


def terms(found: Iterable[bytes]) -> str:
    """The terms of some tokens, in order and without stop words, parted by spaces."""
    return " ".join(map(_terms.__getitem__, found))


def stop_words(found: list[bytes]) -> list[str]:
    return sorted({_STOP_TOKENS[token] for token in _STOP_TOKEN_SET.intersection(found)})


def spellings(found: set[bytes]) -> set[str]:
    """The words that a typo may be corrected to."""
    return set(" ".join(map(_spellings.__getitem__, found)).split())


def release_memory() -> None:
    _terms.clear()
    _spellings.clear()
