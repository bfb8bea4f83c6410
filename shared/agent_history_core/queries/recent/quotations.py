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
_DECORATION = re.compile(r"(?<!/)\*\*(?!/)|^(?:#{1,6}|>) ")
_LIST_MARK = re.compile(r"(?:[-*•]|\d{1,2}[.)]) ")
_NUMBERED = re.compile(r"\d{1,2}[.)] |(?:- )?\[P\d\]")
_CONCLUSION = re.compile(
    r"^(?:\S{1,3} )?(?:yes|no),"
    r"|\b(?:root cause|most likely|verdict|bottom line|in short|conclusion|recommend|tl;dr|the fix\b)",
    re.IGNORECASE,
)
_CONCLUDING_HEADING = re.compile(r"key findings|conclusion|verdict|bottom line|answer|recommendation", re.IGNORECASE)
_SECTION_LINES = 6
_GAP = " …"
_QUESTION_MARKS = ("?", "\N{FULLWIDTH QUESTION MARK}")
_OPENING_LINES = 4
_QUESTION_SENTENCES = 3
_NOT = r"(?: ?\bnot|n['\u2019]t)"
# The agent says that something stood in its way.
_OBSTACLE = re.compile(
    rf"\b(?:I|we) (?:could{_NOT}|can{_NOT}|cannot|can['\u2019]t|was{_NOT} able|(?:am|was|were) unable)"
    rf"|\b(?:could{_NOT}|unable to) (?:be )?(?:run|start|verif|test|push|complete|finish)"
    r"|\b(?:is|are|am|still|remains?|I['\u2019]m) blocked (?:on|by|until)\b|^blocke(?:d|r)\b"
    r"|\bstill fail(?:s|ing)?\b",
    re.IGNORECASE,
)
# The agent says that something is yet to be done, by itself or by the person.
_LOOSE_END = re.compile(
    rf"{_NOT} (?:yet |been )?(?:pushed|committed|tested|verified)\b"
    rf"|\bnot yet\b|\b(?:I|we) (?:did|have){_NOT} (?:re)?(?:run|test|push|commit|verif)|\bstill needs?\b"
    r"|\bcurrently fails\b"
    r"|^(?:remaining|still (?:open|to do)|next steps?|to ?do|follow-ups?)\b|\bnext step (?:is|would be)\b"
    r"|\b(?:once|after) (?:you (?:merge|approve|confirm)|(?:it|this|that)(?:['\u2019]s| is) merged)"
    r"|\byou(?:['\u2019]ll| will| still)? need to\b|\byou may want to\b|\bCI is (?:still )?(?:running|pending)",
    re.IGNORECASE,
)


def main_points(answer: str, limit: int) -> str:
    """The answer on one line. Of a long one, the opening and the most telling of its paragraphs and items."""
    return _points(_prose(answer), limit) or one_line(answer, limit)


def lasting_points(answer: str, limit: int) -> str:
    """The same of an earlier answer, without the questions and loose ends that later turns may have settled."""
    lines = [[sentence for sentence in line if not _is_passing(sentence)] for line in _prose(answer)]
    return _points([line for line in lines if line], limit)


def _is_passing(sentence: str) -> bool:
    return sentence.endswith(_QUESTION_MARKS) or bool(_LOOSE_END.search(sentence)) or "uncommitted" in sentence


def _points(lines: list[list[str]], limit: int) -> str:
    whole = " ".join(sentence for line in lines for sentence in line)
    if len(whole) <= limit:
        return whole
    kept = {0: _opening(lines[0], limit if len(lines) == 1 else limit // 2)}
    room = limit - len(kept[0])
    opens_with_list = any(_NUMBERED.match(line[0]) for line in lines[:_OPENING_LINES])
    for number in sorted(range(1, len(lines)), key=lambda number: _rank(lines, number, opens_with_list)):
        piece = _opening(lines[number], 0)
        if len(piece) > room:
            if room >= _SHORTEST_PIECE:
                kept[number] = one_line(piece, room)
            break
        kept[number] = piece
        room -= len(piece) + len(_GAP)
    for number in sorted(kept, reverse=True):
        introduces_nothing = kept[number].endswith(":") and number + 1 not in kept
        if number and introduces_nothing and not _NUMBERED.match(kept[number]):
            del kept[number]
    return " ".join(
        piece if piece.endswith("…") or number + 1 in kept or number + 1 == len(lines) else piece + _GAP
        for number, piece in sorted(kept.items())
    )


def _rank(lines: list[list[str]], number: int, opens_with_list: bool) -> int:
    """Conclusions come first, then the points of an opening list, such as a review's findings, and code last."""
    sentence = lines[number][0]
    is_code = sentence.startswith("`") and sentence.endswith("`")
    stands_alone = not is_code and not sentence.endswith((":", *_QUESTION_MARKS))
    is_last_paragraph = number + 1 == len(lines) and not _LIST_MARK.match(sentence)
    above = (line[0] for line in lines[max(1, number - _SECTION_LINES) : number + 1])
    heading = next((line for line in reversed(list(above)) if _is_heading(line)), "")
    is_telling = stands_alone and (is_last_paragraph or _CONCLUSION.search(sentence[:_SHORTEST_PIECE]))
    if is_telling or (_CONCLUDING_HEADING.search(heading) and not is_code):
        return 0
    if opens_with_list and _NUMBERED.match(sentence):
        return 1
    return 3 if is_code else 2


def _is_heading(sentence: str) -> bool:
    return sentence.endswith(":") and len(sentence) < _SHORTEST_PIECE and not _LIST_MARK.match(sentence)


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
            is_fragment = bare.count("`") % 2  # it was cut inside a span of code
            if not cue.search(bare) or is_fragment or bare.endswith(_QUESTION_MARKS):
                continue
            following = lines[number + 1 :] if bare.endswith(":") else []
            found.append(one_line(" ".join([bare, *_items(following)]), _SENTENCE_CHARS))
    return found


def _items(lines: list[list[str]]) -> list[str]:
    """The list or the code with which the lines begin."""
    items = [" ".join(line) for line in lines]
    length = next((number for number, item in enumerate(items) if not _LIST_MARK.match(item)), len(items))
    is_code = bool(items) and items[0].startswith("`")
    return items[: length or int(is_code)]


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
        elif texts[0].startswith("|") and lines and lines[-1][-1].endswith(":") and not _is_heading(lines[-1][0]):
            lines[-1][-1] += _GAP  # it introduced this table
        elif not _NOT_PROSE.match(texts[0]):
            line = [_DECORATION.sub("", text) for text in texts]
            if pieces[0].is_heading and line[-1][-1:].isalnum():
                line[-1] += ":"
            if len(lines) > 1 and pieces[0].is_heading and _is_heading(lines[-1][0]):
                lines.pop()  # nothing stands under it, or only a table
            lines.append(line)
    return lines
