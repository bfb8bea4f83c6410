"""A caller's text: checked, and as stems and quoted phrases. Unlike a question, this needs no index and no NumPy."""

import re

from agent_history_core.errors import UsageError
from agent_history_core.extract import terms
from agent_history_core.extract.text import scrub
from agent_history_core.system import limits

_QUOTED = re.compile(r'(?<![^\s(])["“]([^"“”]{1,500})["”](?![^\s).,;:?!])')
_MOST_PHRASES = 8


def checked(name: str, text: str) -> str:
    """A caller's text as the index would hold it, so a pasted secret matches its mark and is never echoed."""
    if len(text) > limits.QUERY_CHARS:
        raise UsageError(f"the {name} has {len(text):,} characters, and the limit is {limits.QUERY_CHARS:,}")
    if not (clean := scrub(text).strip()):
        raise UsageError(f"the {name} is empty")
    return clean


def stems_of(text: str) -> list[str]:
    return [terms.stem(word) for word in terms.query_words(text) if word not in terms.STOP_WORDS]


def quoted_phrases(text: str) -> list[str]:
    if "\n" in text:  # pasted output is full of quotes that ask for nothing
        return []
    return [phrase for phrase in _QUOTED.findall(text) if terms.query_words(phrase)][:_MOST_PHRASES]


def without_phrases(text: str) -> str:
    return _QUOTED.sub(" ", text)
