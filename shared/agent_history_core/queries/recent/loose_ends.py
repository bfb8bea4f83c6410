"""What a closing answer asks, says is undone, or says stood in the way. The cues are English."""

import re
from itertools import takewhile

from agent_history_core.extract.text import one_line
from agent_history_core.queries.recent.outline import LIST_MARK, QUESTION_MARKS, Piece, Role, outline

_QUOTED_CHARS = 300
_CLOSING_SENTENCES = 3
_NOT = r"(?: ?\bnot|n['\u2019]t)"
_UNABLE = rf"(?:could{_NOT}|cannot|can['\u2019]t|was{_NOT} able to|(?:am|was|were) unable to)"
_OBSTACLE = re.compile(
    rf"\b(?:I|we) {_UNABLE} (?:push|commit|merge|publish|deploy|complete|finish|proceed|continue|access|reach)"
    r"|\b(?:is|are|am|still|remains?|I['\u2019]m) blocked (?:on|by|until)\b|^blocke(?:d|r)\b(?!s?:? no)",
    re.IGNORECASE,
)
# The work was not checked, is not all done, or leaves something failing.
_RESERVATION = re.compile(
    rf"\b{_UNABLE} (?:be )?(?:run|start|verif|test|confirm|reproduce)"
    rf"|{_NOT} (?:yet |been )?(?:tested|verified|applied|addressed|implemented)\b"
    rf"|\b(?:I|we) (?:did|have){_NOT} (?:re)?(?:run|test|verif|fix|address)"
    r"|\b(?:still|currently) (?:fail(?:s|ing)?|needs?)\b|\bpre-?existing\b.{0,60}\bfail|\bfail.{0,60}\bpre-?existing"
    r"|^what(?:['\u2019]s| is) (?:still )?(?:\w+ly )?(?:open|left|missing)\b|^what (?:still )?remains\b"
    r"|^(?:the )?(?:remaining|deferred|still (?:open|to do)|not (?:yet )?done|known (?:issue|limit))"
    r"(?!.{0,20}: (?:0|none))",
    re.IGNORECASE,
)
_NEXT_STEP = re.compile(
    r"^(?:next steps?|to ?do|follow-ups?)\b|\bnext step (?:is|would be)\b"
    r"|\b(?:once|after) (?:you (?:merge|approve|confirm)|(?:it|this|that)(?:['\u2019]s| is) merged)"
    r"|\byou(?:['\u2019]ll| will| still) need to\b|^you (?:need to|must|may want to)\b"
    r"|\bwill need (?!to be)|\bCI is (?:still )?(?:running|pending)",
    re.IGNORECASE,
)
# Each of those three needs one of these, which are much quicker to look for. Few sentences have any.
_ANY_CUE = re.compile(
    r"not|n['\u2019]t|unable|block|still|currently|existing|what|remain|deferred|known|next|to ?do|follow|once|after"
    r"|need|you m|ci is"
)
_SUPPOSING = re.compile(r"(?:if|when|unless|should)\b", re.IGNORECASE)


def question(answer: str) -> str:
    """What the answer ends by asking, perhaps before a list of options; empty if it asks nothing."""
    pieces = outline(answer)
    prose = [piece for piece in pieces if piece.role in (Role.PARAGRAPH, Role.HEADING)]
    for ending in (prose, pieces):
        if asked := [sentence for sentence in _last_line(ending) if sentence.endswith(QUESTION_MARKS)]:
            return one_line(" ".join(asked), _QUOTED_CHARS)
    return ""


def obstacles(answer: str) -> list[str]:
    return _sentences_with(outline(answer), _OBSTACLE)


def undone(answer: str) -> list[str]:
    found = _sentences_with(outline(answer), _RESERVATION, _NEXT_STEP)
    return [sentence for sentence in found if not _OBSTACLE.search(sentence)]


def is_reservation(sentence: str) -> bool:
    return _states(_unmarked(sentence), _RESERVATION)


def _last_line(pieces: list[Piece]) -> list[str]:
    start = max((number for number, piece in enumerate(pieces) if piece.opens_line), default=0)
    return [piece.text for piece in pieces[start:][-_CLOSING_SENTENCES:]]


def _sentences_with(pieces: list[Piece], *cues: re.Pattern[str]) -> list[str]:
    """Each brings the sentence before it in its line, and if it ends in a colon, what it introduces."""
    found: list[str] = []
    for number, piece in enumerate(pieces):
        sentence = _unmarked(piece.text)
        if piece.role is not Role.CODE and any(_states(sentence, cue) for cue in cues):
            introduced = _introduced(pieces[number + 1 :]) if piece.introduces else []
            quoted = " ".join([sentence, *introduced])
            before = "" if piece.opens_line else _unmarked(pieces[number - 1].text)
            is_wanted = len(before) + len(quoted) < _QUOTED_CHARS and not any(before in one for one in found)
            found.append(one_line(f"{before} {quoted}" if is_wanted else quoted, _QUOTED_CHARS))
    return found


def _introduced(following: list[Piece]) -> list[str]:
    """The list or the code with which the pieces begin, or else their first sentence."""
    listed = takewhile(lambda piece: piece.role not in (Role.HEADING, Role.PARAGRAPH), following)
    return [piece.text for piece in list(listed) or following[:1] if piece.opens_line]


def _states(sentence: str, cue: re.Pattern[str]) -> bool:
    """A question or a supposition states nothing, nor does a sentence that was cut inside a span of code."""
    if not _ANY_CUE.search(sentence.casefold()):
        return False
    is_statement = not (sentence.endswith(QUESTION_MARKS) or _SUPPOSING.match(sentence) or sentence.count("`") % 2)
    return is_statement and bool(cue.search(sentence))


def _unmarked(text: str) -> str:
    return text[mark.end() :] if (mark := LIST_MARK.match(text)) else text
