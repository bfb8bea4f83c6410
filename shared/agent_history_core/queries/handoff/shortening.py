"""Shortening a text so that each of its points keeps its start, and its opening and its close keep the most."""

import re
from collections.abc import Sequence

from agent_history_core.extract.text import one_line

CUT = "[…]"
_BOUND = 6000
_READ_CHARS = 20_000  # at each end of a text
_SHORTEST_LINE = 120
_TELLING_CHARS = 30
_FEWEST_FOR_LINES = 260  # with less room than this, a text is shown by its start
_ENDS_SHARE = 0.3  # of the room, the most that the first line may take, and the last
_BOLD = re.compile(r"\*\*([^*\n]{1,300})\*\*")
_FILE_LINK = re.compile(r"\[([^\]\n]{1,200})\]\(/[^)\n:]{1,400}(:\d{1,9})?\)")  # it captures its words and its line
# A line that is a rule, a tag, or a directive to a screen.
_NO_WORDS = re.compile(r"[-|: =─`]{3,}+|</?[a-z_-]{2,40}>|::git-\S+\{.*")
_HEADING = re.compile(r"#{1,6} |\*\*[^*]{1,100}\*\*:?$")
_POINT = re.compile(r"\d{1,2}[.)] |\*\*")
_TABLE_OR_LINK = re.compile(r"\||[-*] [^\n]{0,80}https?://")
_ORDER = re.compile(r"(?:Please|Evaluate|Analy[sz]e|Review|Summari[sz]e|Implement|Write|Explain|Generate|Your task) ")
_TASK, _HEADLINE, _PROSE, _DETAIL, _CODE = range(5)  # the kinds of line; the last is the first to go

_Line = tuple[int, str]  # its kind and its words


def bounded(text: str) -> str:
    """A text as it is, unless it is much longer than a brief."""
    return text if len(text) <= _BOUND else shortened(text, _BOUND)


def shortened(text: str, limit: int) -> str:
    """The text without blank lines and markup, in at most `limit` characters. Each cut is marked."""
    if len(text) > 2 * _READ_CHARS:
        text = f"{text[:_READ_CHARS]}…\n…{text[-_READ_CHARS:]}"
    lines = _lines(text) or [(_PROSE, text.strip())]
    whole = "\n".join(words for _, words in lines)
    if len(whole) <= limit:
        return whole
    if limit < _FEWEST_FOR_LINES:
        return one_line(whole, limit)
    if len(lines) == 1:
        return by_its_ends(whole, limit)
    for_an_end = int(limit * _ENDS_SHARE) if len(lines) > 2 else limit // 2 - 1
    first, last = one_line(lines[0][1], for_an_end), by_its_ends(lines[-1][1], for_an_end)
    return "\n".join([first, *_fitted(lines[1:-1], limit - len(first) - len(last) - 1), last])


def fair_share(wanted: Sequence[int], room: int) -> int:
    """The most that each may have, so that all fit. What the small ones leave goes to the others."""
    for served, size in enumerate(sorted(wanted)):
        if size > (share := room // (len(wanted) - served)):
            return share
        room -= size
    return max(wanted, default=0)


def _lines(text: str) -> list[_Line]:
    lines = []
    in_code = is_under_a_heading = False
    for line in text.split("\n"):
        words = " ".join(line.split())
        if words.startswith("```"):
            in_code = not in_code
        elif words and (in_code or not _NO_WORDS.fullmatch(words)):
            kind = _CODE if in_code else _kind(line)
            plain = f"`{words}`" if in_code else _FILE_LINK.sub(_link_in_words, _BOLD.sub(r"\1", words))
            lines.append((min(kind, _HEADLINE) if is_under_a_heading else kind, plain))
            leads_on = is_under_a_heading and words.endswith(":")
            is_under_a_heading = not in_code and (leads_on or bool(_HEADING.match(words)))
    return lines


def _link_in_words(link: re.Match[str]) -> str:
    words, line = link.groups(default="")
    return words if words[-1].isdigit() else words + line


def _kind(line: str) -> int:
    if _ORDER.match(line):
        return _TASK
    if _HEADING.match(line) or _POINT.match(line):
        return _HEADLINE
    return _DETAIL if line[0].isspace() or _TABLE_OR_LINK.match(line) else _PROSE


def by_its_ends(text: str, limit: int) -> str:
    """On one line. People paste first and say what they think of it last, so the last line is kept too, or the end."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    for_the_end = max(1, limit * 2 // 5)
    before, _, last_line = text.strip().rpartition("\n")
    if before and len(last_line) >= _TELLING_CHARS:
        end = one_line(last_line, max(for_the_end, limit - len(before) - 1))
        return f"{one_line(before, limit - len(end) - 1)} {end}"
    end = line[-for_the_end:]
    end = end.partition(" ")[2] or end
    return f"{one_line(line, limit - len(end) - 1)} {end}"


def _fitted(lines: list[_Line], room: int) -> list[str]:
    """Lines are left out until each of the rest can say something: the lesser kinds first, from the middle outwards."""
    centre = len(lines) * 2 // 3
    by_worth = sorted(range(len(lines)), key=lambda number: (lines[number][0], -abs(number - centre)))
    kept: set[int] = set()
    spare = room - len(CUT) - 1
    for number in by_worth:
        spare -= min(len(lines[number][1]), _SHORTEST_LINE) + len(CUT) + 2
        if spare < 0:
            break
        kept.add(number)
    shown: list[str] = []
    for number, (_, words) in enumerate(lines):
        if number in kept or shown[-1:] != [CUT]:
            shown.append(words if number in kept else CUT)
    share = fair_share([len(words) + 1 for words in shown], room)
    return [one_line(words, share - 1) for words in shown]
