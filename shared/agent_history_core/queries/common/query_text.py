"""A caller's text: checked, and as stems and quoted phrases. Unlike a question, this needs no index and no NumPy."""

import re
from functools import lru_cache

from agent_history_core.errors import UsageError
from agent_history_core.extract import terms
from agent_history_core.extract.text import scrub
from agent_history_core.system import limits

_QUOTED = re.compile(r'(?<![^\s(])["“]([^"“”]{1,500})["”](?![^\s).,;:?!])')
_MOST_PHRASES = 8
_LONGEST_KEPT = 24


def checked(name: str, text: str) -> str:
    """A caller's text as the index would hold it, so a pasted secret matches its mark and is never echoed."""
    if len(text) > limits.QUERY_CHARS:
        raise UsageError(f"the {name} has {len(text):,} characters, and the limit is {limits.QUERY_CHARS:,}")
    if not (clean := scrub(text).strip()):
        raise UsageError(f"the {name} is empty")
    return clean


def stems_of(text: str) -> list[str]:
    stems: list[str] = []
    for token in terms.tokens(text + " "):
        stems += _kept_stems(token) if len(token) <= _LONGEST_KEPT else _stems(token)
    return stems


def _stems(token: bytes) -> tuple[str, ...]:
    return tuple(terms.stem(word) for word in terms.words(token, query=True) if word not in terms.STOP_WORDS)


_kept_stems = lru_cache(maxsize=8192)(_stems)  # most of any text is the commonest words


def quoted_phrases(text: str) -> list[str]:
    if "\n" in text:  # pasted output is full of quotes that ask for nothing
        return []
    return [phrase for phrase in _QUOTED.findall(text) if terms.query_words(phrase)][:_MOST_PHRASES]


def without_phrases(text: str) -> str:
    return _QUOTED.sub(" ", text)
