"""What a closing answer says was found or done, without the phrases that open every answer."""

import re
from collections.abc import Callable
from itertools import dropwhile, groupby

from agent_history_core.extract.sentences import sentences
from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.graph.shares import HALF_THE_WORDS, SOME_WORDS

_READ_CHARS = 20_000
_SHORTEST_CLAIM = 18  # bytes. A shorter sentence at the start is an exclamation, such as "All done."
_CODE_CHARS = 160
_STOP = re.compile(r"(?<=[^\W\d][.!]) +(?=[A-Z])|(?<=[。！])")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,600}\)")
_FRAME = re.compile(r"[─│├└]|::[\w-]{1,40}\{")  # of a box, a tree, or a directive to the agent's window
_ANNOUNCES = re.compile(
    r"(?:here(?:['\u2019]s| is| are)|let me) (?:.{0,60}|.{0,160}:)$|(?:\w+ ){0,2}summary(?: of [\w ]{1,30})?:?$",
    re.IGNORECASE,
)
_REPORTS_CHECKS = re.compile(
    r"(?:(?:all )?(?:\d+ )?(?:tests|checks|lint)|all|everything) (?:(?:is|are|now|still) )?(?:pass\w*|clean|green)\b"
    r"[\w ,]{0,50}[.!]$",
    re.IGNORECASE,
)
_GAP = "…"
_STOPS = tuple(".:?!：。")


def substance(answer: str, limit: int, share_of: Callable[[str], float]) -> str:
    """On one line. If `share_of` finds the subject only further on, the answer's start is followed by that passage."""
    pieces = list(dropwhile(_is_no_claim, _pieces(answer[:_READ_CHARS])))
    if not pieces:
        return gist(answer, limit)
    opening = one_line(" ".join(pieces), limit)
    if share_of(opening) >= SOME_WORDS:
        return opening
    closest = max(range(len(pieces)), key=lambda number: share_of(pieces[number]))
    if share_of(pieces[closest]) < HALF_THE_WORDS or pieces[closest][:_SHORTEST_CLAIM] in opening:
        return opening
    start = one_line(" ".join(pieces[:closest]), limit // 3).rstrip(_GAP)
    return one_line(f"{start} {_GAP} {' '.join(pieces[closest:])}", limit)


def _pieces(answer: str) -> list[str]:
    """Its sentences and items, without Markdown. A heading ends in a colon, and a mark stands for empty phrases."""
    answer = _LINK.sub(r"\1", answer)
    pieces: list[str] = []
    for is_code, group in groupby(sentences(answer), key=lambda sentence: sentence.is_code):
        texts = [(answer[found.start : found.end].strip(), found.is_heading) for found in group]
        if is_code:
            pieces.append(f"`{one_line(' '.join(text for text, _ in texts), _CODE_CHARS)}`")
        else:
            pieces += [piece for text, is_heading in texts for piece in _plain(text, is_heading)]
    marked = [_GAP if _says_nothing(piece) else piece for piece in pieces if piece]
    kept = [piece for piece, _ in groupby(marked)]
    return kept[:-1] if kept[-1:] == [_GAP] else kept


def _plain(text: str, is_heading: bool) -> list[str]:
    plain = gist(text, len(text) + 1)
    return [f"{plain}:"] if is_heading and not plain.endswith(_STOPS) else _STOP.split(plain)


def _says_nothing(piece: str) -> bool:
    return bool(_FRAME.search(piece) or _ANNOUNCES.match(piece) or _REPORTS_CHECKS.match(piece))


def _is_no_claim(piece: str) -> bool:
    return len(piece.encode()) < _SHORTEST_CLAIM and not piece.startswith(("Yes", "No")) and not piece.endswith(":")
