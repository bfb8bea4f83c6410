"""What a query's wording shows: how much it says, and whether it is a pasted error."""

import re

from agent_history_core.extract import failures, terms
from agent_history_core.queries.common.confidence import FRAME_WORDS
from agent_history_core.queries.common.query_text import stems_of

TASK_WORDS = 8  # a query with so many telling words describes a task, and not a topic
_ERROR_WORDS = 40  # unless it reports an error, and has fewer than these
_READ_CHARS = 20_000
# The folders of an absolute path, before its last one.
_LEADING_FOLDERS = re.compile(r"(?<![\w.:/~-])(?:/[\w.@+-]{1,99}(?=/[\w.@+-]{1,99}/)){1,20}/")


def telling_words(text: str) -> float:
    """Numbers do not count, and CJK pairs count half, since they overlap."""
    stems = set(stems_of(text[:_READ_CHARS])) - FRAME_WORDS
    return sum(0.5 if terms.is_unspaced(stem) else 1 for stem in stems if not stem.isdigit())


def is_a_task(text: str) -> bool:
    return telling_words(text) >= TASK_WORDS and not _is_an_error(text)


def without_foreign_folders(text: str) -> str:
    """Where a pasted error's files lie says nothing of the error, and the history may never have seen that place."""
    return _LEADING_FOLDERS.sub("", text) if _is_an_error(text) else text


def _is_an_error(text: str) -> bool:
    start = text[:_READ_CHARS]
    names_an_error = any(not kind.islower() for kind in failures.error_kinds(start))
    return telling_words(text) < _ERROR_WORDS and (names_an_error or bool(failures.error_lines(start, failed=False)))
