"""An agent's Markdown as paragraphs and sentences that can be quoted."""

import re
from itertools import pairwise

from agent_history_core.extract.sentences import sentences
from agent_history_core.extract.text import gist

ITEM = re.compile(r" {0,8}(?:[-*•]|\d{1,2}[.)]) ")
_LONGEST = 20_000
_RULE = re.compile(r"^[\s`]{0,4}(?:★ \w{1,20} )?[-=_*─━|: ]{3,}+`?$", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,400}\)")
_SHORT_CODE = 160
_LEFT_OUT = "[…]"


def paragraphs(text: str) -> list[str]:
    """Without rules and links' addresses. Long fenced text gives way to a mark if it names a language."""
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]}\n\n{_LEFT_OUT}\n\n{text[-_LONGEST // 2 :]}"
    pieces = text.split("```")
    for number in range(1, len(pieces), 2):
        language, _, fenced = pieces[number].partition("\n")
        pieces[number] = _LEFT_OUT if language.strip() and len(fenced) > _SHORT_CODE else fenced
    plain = _LINK.sub(r"\1", _RULE.sub("", "".join(pieces)))
    return [part.strip() for part in re.split(r"\n[ \t]*+\n", plain) if part.strip()]


def split_sentences(paragraph: str) -> list[str]:
    """Each keeps the space after it, so that they can be joined again."""
    starts = [0, *(sentence.start for sentence in sentences(paragraph)[1:])]
    return [paragraph[start:end] for start, end in pairwise([*starts, len(paragraph)])]


def quoted(text: str, limit: int) -> str:
    return gist(text, limit) if text.strip() else ""
