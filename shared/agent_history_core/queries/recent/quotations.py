"""What to quote from a closing answer: its main points, the question that it asks, and what it says is undone."""

import re
from itertools import groupby

from agent_history_core.extract.sentences import sentences
from agent_history_core.extract.text import one_line

_CHARS_READ = 20_000
_SENTENCE_CHARS = 220
_CODE_CHARS = 100
_SHORTEST_PIECE = 60  # less room than this is left unused
# Lines that are no prose: a box's edge, a row of a table, or a directive to the agent's window.
_NOT_PROSE = re.compile(r".{0,40}─{5}|\||::[\w-]{1,40}\{|</?[\w-]{1,40}>$")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,600}\)")
_DECORATION = re.compile(r"\*\*|^(?:#{1,6}|>) ")
_LIST_MARK = re.compile(r"(?:[-*•]|\d{1,2}[.)]) ")
_QUESTION_MARKS = ("?", "\N{FULLWIDTH QUESTION MARK}")
_QUESTION_SENTENCES = 3
_NOT = r"(?: ?\bnot|n['\u2019]t)"
# The agent says that something stood in its way.
_OBSTACLE = re.compile(
    rf"\b(?:I|we) (?:could{_NOT}|can{_NOT}|cannot|can['\u2019]t|was{_NOT} able|(?:am|was|were) unable)"
    rf"|\b(?:could{_NOT}|unable to) (?:be )?(?:run|start|verif|test|push|complete|finish)"
    r"|\b(?:is|are|am|still|remains?|I['\u2019]m) blocked (?:on|by|until)\b|^blocke(?:d|r)\b"
    r"|\b(?:still|currently) fail(?:s|ing)?\b",
    re.IGNORECASE,
)
# The agent says that something is yet to be done, by itself or by the person.
_LOOSE_END = re.compile(
    rf"{_NOT} (?:yet |been )?(?:pushed|committed|merged|tested|verified|deployed|released|implemented)\b"
    rf"|\bnot yet\b|\b(?:I|we) (?:did|have){_NOT} (?:re)?(?:run|test|push|commit|verif)|\bstill needs?\b"
    r"|^(?:remaining|still (?:open|to do)|next steps?|to ?do|follow-ups?)\b|\bnext step (?:is|would be)\b"
    r"|\b(?:once|after) (?:you (?:merge|approve|confirm)|(?:it|this|that)(?:['\u2019]s| is) merged)"
    r"|\byou(?:['\u2019]ll| will| still)? need to\b|\byou may want to\b|\bCI is (?:still )?(?:running|pending)",
    re.IGNORECASE,
)


def main_points(answer: str, limit: int) -> str:
    """The answer on one line. A long one keeps its opening and how each later paragraph or item begins."""
    lines = _prose(answer)
    whole = " ".join(sentence for line in lines for sentence in line)
    if len(whole) <= limit:
        return whole or one_line(answer, limit)
    pieces: list[str] = []
    room = limit
    for number, line in enumerate(lines):
        piece = _opening(line, room // 2 if number == 0 else 0) if len(lines) > 1 else whole
        if len(piece) > room:
            if room >= _SHORTEST_PIECE:
                pieces.append(one_line(piece, room))
            break
        pieces.append(piece)
        room -= len(piece) + 1
    else:
        return " ".join(pieces)
    while len(pieces) > 1 and pieces[-1].endswith(":"):  # it would introduce nothing
        pieces.pop()
    quoted = " ".join(pieces)
    return quoted if quoted.endswith("…") else f"{quoted} …"


def question(answer: str) -> str:
    """What the answer ends by asking; empty if it asks nothing."""
    lines = _prose(answer)
    before_options = [line for line in lines if not _LIST_MARK.match(line[0])]
    for line in (*lines[-1:], *before_options[-1:]):
        if asked := [sentence for sentence in line[-_QUESTION_SENTENCES:] if sentence.endswith(_QUESTION_MARKS)]:
            return one_line(" ".join(asked), _SENTENCE_CHARS)
    return ""


def obstacles(answer: str) -> list[str]:
    return _sentences_with(_OBSTACLE, answer)


def loose_ends(answer: str) -> list[str]:
    return [sentence for sentence in _sentences_with(_LOOSE_END, answer) if not _OBSTACLE.search(sentence)]


def _sentences_with(cue: re.Pattern[str], answer: str) -> list[str]:
    """One that ends in a colon brings the lines that it introduces."""
    found = []
    lines = _prose(answer)
    for number, line in enumerate(lines):
        for sentence in line:
            bare = sentence[mark.end() :] if (mark := _LIST_MARK.match(sentence)) else sentence
            if not cue.search(bare) or bare.endswith(_QUESTION_MARKS):
                continue
            following = lines[number + 1 :] if bare.endswith(":") else []
            found.append(one_line(" ".join([bare, *_items(following)]), _SENTENCE_CHARS))
    return found


def _items(lines: list[list[str]]) -> list[str]:
    """The first line, and the further items if it begins a list."""
    items = [" ".join(line) for line in lines]
    length = next((number for number, item in enumerate(items) if not _LIST_MARK.match(item)), len(items))
    return items[: length or 1]


def _opening(sentences: list[str], room: int) -> str:
    """The first sentence and those that still fit, marked if more follow."""
    kept = one_line(sentences[0], _SENTENCE_CHARS)
    for sentence in sentences[1:]:
        if len(kept) + len(sentence) > room:
            return kept if kept.endswith("…") else f"{kept} …"
        kept += f" {sentence}"
    return kept


def _prose(answer: str) -> list[list[str]]:
    """The sentences of each line, without Markdown. A block of code counts as one line."""
    answer = _LINK.sub(r"\1", answer[:_CHARS_READ])
    lines = []
    for _, group in groupby(sentences(answer), key=lambda piece: None if piece.is_code else piece.line):
        pieces = list(group)
        texts = [" ".join(answer[piece.start : piece.end].split()) for piece in pieces]
        if pieces[0].is_code:
            lines.append([f"`{one_line(' ; '.join(texts), _CODE_CHARS)}`"])
        elif not _NOT_PROSE.match(texts[0]):
            lines.append([_DECORATION.sub("", text) for text in texts])
    return lines
