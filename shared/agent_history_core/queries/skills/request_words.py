"""The words of a request that say what is wanted."""

import re

from agent_history_core.extract import instructions, paths
from agent_history_core.extract.file_names import file_names
from agent_history_core.extract.go_aheads import begins_with_assent, is_go_ahead
from agent_history_core.extract.outlines import terms_of
from agent_history_core.extract.text import one_line

_REQUEST_CHARS = 160
_READ_CHARS = 1000
_FILES_READ = 5
_REPLY_CHARS = 60
_ONE_TIME_CODE = re.compile(r"(?<![\w.#/-])\d{6,8}(?![\w-]|\.\d)")
_ADDRESS = re.compile(r"\b\w{2,10}://\S+")
# Words that any request may have.
_FILLER = """ok okay yes yeah please pls thanks let lets can could would should will now then next also again just new
    all any some more one need want like make get go going take look see try use do done time up out so good great
    well first ll ve re don implement following plan fix change file code work run"""
_FILLER_TERMS = terms_of(_FILLER)


def is_follow_up(prompt: str) -> bool:
    """Whether it asks for nothing of its own: it is a go-ahead, a one-time code, or no prompt of the person's."""
    if not prompt or is_go_ahead(prompt):
        return True
    return len(prompt) <= _REPLY_CHARS and (begins_with_assent(prompt) or bool(_ONE_TIME_CODE.search(prompt)))


def request_in(prompt: str) -> str:
    """The start of the person's own words, without what they pasted."""
    return one_line(prompt if prompt.startswith("/") else instructions.own_words(prompt[:_READ_CHARS]), _REQUEST_CHARS)


def names_file(words: str, path: str) -> bool:
    """By its path, or as one speaks of the README."""
    stem = paths.file_name(path).partition(".")[0]
    is_named_plainly = stem.isupper() and stem.lower() in re.findall(r"\w+", words.lower())
    return is_named_plainly or any(paths.ends_with(path, name) for name in file_names(words, _FILES_READ))


def without_addresses(request: str) -> str:
    return _ADDRESS.sub(" ", request)


def terms_in(request: str) -> frozenset[str]:
    found = terms_of(without_addresses(request)) - _FILLER_TERMS
    return frozenset(term for term in found if len(term) > 1 and not any(map(str.isdigit, term)))
