"""The sentences that a person typed, each as a quotation that can be understood alone."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from agent_history_core.extract import instruction_cues
from agent_history_core.extract.instructions import CHOICE, own_words
from agent_history_core.extract.standing_cues import EXCEPTION

LONGEST_QUOTE = 300
_SHORTEST_BYTES = 10
_OWN_PROMPT_CHARS = 1000  # a longer prompt was likely written by, or for, a program
_OWN_START_CHARS = 1500
_CLOSING_LINES = 2
# A sentence that only limits the one before it is part of that. `Unless …, do …` stands alone.
_LIMIT = (
    rf"(?i:(?!unless [^,.\n]{{1,200}}, )(?:{EXCEPTION})|but (?:only|not|if|when|you (?:can|may))\b"
    r"|only (?:if|when) (?![^,.\n]{1,200}, )|the (?:only |one )?exception\b)"
)
_LINE_BREAK = re.compile(rf"\n(?!{_LIMIT})")
# After a full stop, but not that of `e.g.` or of a list's number; or at the `..` of someone who types fast.
_BREAK = re.compile(rf"(?:(?<=[.!?])(?<!\.[ge]\.)(?<!^\d\.)\s++|(?<=[。！？])|(?<=\w\.\.)(?=[^\W\d]))(?!{_LIMIT})")
_LEAD_IN = re.compile(r"(?:[-*•]|\d{1,2}[.)]|/[\w:-]{1,60}) +")  # a bullet, or the name of a slash command
_LEANING = re.compile(
    r"(?:(?:and|but|so) )?(?:(?:it|this|that|they) (?:should|must|is|was|has|needs)|otherwise|instead)\b"
    r"|.{0,40}\b(?:do|doing|did) (?:that|this|it|so)\b",
    re.IGNORECASE,
)
# How a reviewer's finding reads, which is often pasted without a word.
_REVIEW = re.compile(
    r"^(?:low|medium|high|critical) severity|^\[?P[0-3]\b|[.;,] consider \w+ing\b|\baround lines? \d|^nit(?:pick)?:",
    re.IGNORECASE | re.MULTILINE,
)


class Sentence(NamedTuple):
    """One sentence of a prompt."""

    text: str
    quote: str  # the same, after the sentence before it if it leans on that. A contiguous piece of the prompt
    is_surely_own: bool
    follows_a_label: bool  # it closes a prompt in which the person may have pasted something


def typed_sentences(prompt: str) -> Iterator[Sentence]:
    """What follows a label such as `Feedback:` is someone else's, or describes the task, unless it announces rules.

    Only the closing lines of a short prompt may be the person's again.
    """
    if CHOICE.match(prompt):
        return
    words = own_words(prompt)[:_OWN_START_CHARS]
    if _REVIEW.search(words):
        return
    is_surely_own = len(prompt) <= _OWN_PROMPT_CHARS
    lines = _LINE_BREAK.split(words)
    label = next((number for number, line in enumerate(lines) if _is_a_label(line)), len(lines))
    closing = lines[label + 2 :][-_CLOSING_LINES:] if is_surely_own else []
    for number, line in enumerate([*lines[: label + 1], *closing]):
        for text, quote in _in_line(line):
            if len(text.encode()) >= _SHORTEST_BYTES and len(quote) <= LONGEST_QUOTE and quote in prompt:
                yield Sentence(text, quote, is_surely_own, follows_a_label=number > label)


def _is_a_label(line: str) -> bool:
    return line.endswith((":", "：")) and not instruction_cues.LABEL_OF_RULES.search(line.lower())


def _in_line(line: str) -> Iterator[tuple[str, str]]:
    lead_in = _LEAD_IN.match(line)
    line = line[lead_in.end() :] if lead_in else line
    starts = [0, *(found.end() for found in _BREAK.finditer(line)), len(line)]
    previous = 0
    for start, end in pairwise(starts):
        text = _trimmed(line[start:end])
        leans = _LEANING.match(text) and end - previous <= LONGEST_QUOTE
        if not text.endswith((":", "：")):
            yield text, _trimmed(line[previous:end]) if leans else text
        previous = start


def _trimmed(text: str) -> str:
    text = text.strip()
    return text.rstrip(". ") if text.endswith("..") else text
