"""Making history text safe to store and to show, and keeping it within bounds."""

import heapq
import re
import unicodedata
from collections.abc import Iterator

from agent_history_core.extract.redact import ascii_lower, redact

# A terminal's escape sequences: `ESC [` for colours and the cursor, `ESC ]` for titles and links, or one character.
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,999}(?:\x07|\x1b\\)|[@-Z\\-_])")
# All but the tab, the newline and the carriage return.
_ASCII_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 127], " ")
# Control characters, Unicode's line separators and marks of direction, and lone surrogates.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_BYTES = bytes([*b"\t\n", *range(32, 127)])
_BASE64 = re.compile(r";base64,[A-Za-z0-9+/=]{200,}+")
_TROUBLE = ("error", "fail", "fatal", "panic", "exception", "traceback", "denied", "not found")
# Bold text, whose words are captured, the mark of a heading, a code fence, a rule, or an image's placeholder.
_MARKUP = re.compile(r"\*\*(\S[^*\n]{0,200})(?<! )\*\*|^(?:#{1,4} |```\w*$|[-| :]{3,}+$)|\[Image #\d+\]", re.MULTILINE)
_FILE_LINK = re.compile(r"(?<![\w\]])\[([^\[\]\n]{1,200})\]\((?!https?:)[^\s()]{1,400}+\)")  # captures its label
_STOCK_OPENING = re.compile(r"^(?:Implement the following plan:|(?:Perfect|Excellent|Great)!)\s+")
_TROUBLE_SCAN = 2 << 20  # how far into a text lines that report trouble are looked for
_MARGIN = 1 << 16  # scrubbed beyond what may be kept, so that no secret is parted from its name
_CUT = "[… cut …]"


def printable(text: str) -> str:
    """Remove terminal escapes, control characters and lone surrogates, and compose accents."""
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    unusual = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN_BYTES)  # far less to search than the text
    if not unusual:
        return text
    if text.isascii():
        return text.translate(_ASCII_CONTROLS)
    if _CONTROLS.search(unusual.decode("utf-8", "surrogatepass")):
        text = _CONTROLS.sub(" ", text)
    return unicodedata.normalize("NFC", text)


def scrub(text: str) -> str:
    """What every piece of history goes through before it is stored."""
    text = printable(text)
    return redact(_BASE64.sub(";base64,…", text) if ";" in text else text)


def scrub_start(text: str, limit: int) -> str:
    """The first `limit` characters, scrubbed with a margin so that no secret is cut in two."""
    return scrub(text[: limit + _MARGIN])[:limit]


def scrub_within(text: str, limit: int) -> str:
    """Scrub, and keep at most `limit` characters: the head, the tail and the lines between that report trouble."""
    if not text:
        return text
    reach = max(limit, _TROUBLE_SCAN) + _MARGIN
    if len(text) <= 2 * reach:
        return _shorten(scrub(text), limit)
    head, tail = scrub(text[:reach]), scrub(text[-reach:])  # Nothing between them can be kept.
    return _shorten("\n".join([head[:-_MARGIN], _CUT, tail[_MARGIN:]]), limit)


def _shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    share = limit * 2 // 5
    head, tail = text[:share], text[-share:]
    head = head.rpartition("\n")[0] or head  # whole lines, where there are any
    tail = tail.partition("\n")[2] or tail
    middle = text[len(head) : min(len(text) - len(tail), _TROUBLE_SCAN)]
    trouble = _trouble_lines(middle, room=limit - len(head) - len(tail) - 40)
    if trouble:
        return "\n".join([head, _CUT, *trouble, _CUT, tail])
    return "\n".join([head, _CUT, tail])


def _trouble_lines(text: str, room: int) -> list[str]:
    """The first distinct lines that report trouble, as many as fit in `room` characters."""
    lower = ascii_lower(text) + "\n"
    kept: dict[str, None] = {}
    for end in heapq.merge(*(_ends_of_lines_with(word, lower) for word in _TROUBLE)):
        line = text[lower.rfind("\n", 0, end) + 1 : end]
        if len(line) <= 400 and line not in kept:
            room -= len(line) + 1
            if room < 0:
                break
            kept[line] = None
    return list(kept)


def _ends_of_lines_with(word: str, text: str) -> Iterator[int]:
    """A search for each word alone is several times quicker than one pattern for all."""
    end = 0
    while (found := text.find(word, end)) >= 0:
        end = text.index("\n", found)
        yield end


def one_line(text: str, limit: int) -> str:
    """The start of a text on one line, cut at a word and marked if there is more."""
    line = " ".join(text[: 4 * limit].split())
    if len(line) <= limit and len(text) <= 4 * limit:
        return line
    cut = line[: limit - 1]
    if " " in cut[-20:]:
        cut = cut.rpartition(" ")[0]
    return cut + "…"


def gist(text: str, limit: int) -> str:
    """Like `one_line`, for prose: without the Markdown and the stock openings that would use up the room."""
    start = _STOCK_OPENING.sub("", text[: 4 * limit + 1])
    plain = _MARKUP.sub(r"\1", _FILE_LINK.sub(r"\1", start))
    return one_line(plain or text, limit)
