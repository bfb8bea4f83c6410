"""Private keys: whole, in base64, or cut so that the first line, the last or both are missing."""

import re
from base64 import b64encode
from collections.abc import Iterator

from agent_history_core.extract.redact.scanning import NEWLINE, Runs, Span, line_before
from agent_history_core.system.secrets import KEY_MARK, shapes
from agent_history_core.system.secrets.patterns import compiled, lazy

_LABEL = r"[A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BEGIN = lazy(rf"-----?+ ?BEGIN {_LABEL}")
_END = lazy(rf"-----?+ ?END {_LABEL}")
_LONGEST_KEY = 20_000
_WIDTHS = (64, 70)  # of a line in PEM, and in OpenSSH's format
_LONG = 40
_BASE64 = "[A-Za-z0-9+/=]"
_RUNS = Runs("+/=")
_LINE = lazy(rf"(?:(?<![A-Za-z0-9+/=\\])|(?<=\\[nrt])){_BASE64}{{{_LONG},}}+")
# What can stand before a line of a key: a file's name, a line number, a diff's mark, a comment's, or a quote.
_FILE_NAME = r"[\w./-]{1,99}(?::|-(?=\d{1,9}-))"
_MARGIN = f"(?:{_FILE_NAME})?" + r"""(?:[ \t→|>#*"'`:]|-(?!---)|\d{1,9}(?:[ \t→|:-]|\\t)|\\t|\+ |// ){0,60}+"""
_BREAK = rf"""(?:(?:[ \t"',+;]|\\{{1,4}}["']|\\\n){{0,12}}+(?:\n|\\{{1,4}}[nr])){{1,3}}{_MARGIN}"""
_HEADERS = rf"(?:{_BREAK}\+?(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,99}}+){{0,3}}"
_NEXT_LINE = lazy(rf"""{_HEADERS}(?:{_BREAK}\+?{_BREAK}|{_BREAK}| ?)({_BASE64}{{2,}}+)(?![\w-]|\.\w)""")
_CLOSING = lazy(rf"(?:{_BREAK}| ?)\+?-?-----?+ ?END ([A-Z0-9 ]{{1,50}}) ?-{{4,5}}")
_PUBLIC_BEGIN = lazy(rf"BEGIN (?![A-Z0-9 ]*PRIVATE)[A-Z0-9 ]{{1,50}}-----{_HEADERS}(?:{_BREAK}| ?)\Z")
_ONLY_MARGIN = lazy(_MARGIN)
_NEWLINE = lazy(NEWLINE)
_AFTER_MARGIN = lazy(rf"(?<= )({_BASE64}{{2,}}+)(?={NEWLINE}|\Z)")
_ENDS_LINE = lazy(r"""[ "',+]{0,4}(?:\n|\\{1,4}[nr]|\Z|…|(?<=")[}\]])""")


def _in_base64(words: bytes) -> list[str]:
    """The three ways in which some words can appear within base64."""
    return [b64encode(words[skipped:]).decode()[:12] for skipped in range(3)]


# How the encodings of keys begin (PKCS 1 and 8, elliptic curves, OpenSSH), and a PEM file that was encoded again.
_KEY_START = r"MII...IBA(?:AK|DAN)|MIG.AgEAMB|MHcCAQEE|MIGkAgEBBD|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE"
_TELLING = lazy("|".join([_KEY_START, *_in_base64(b"PRIVATE KEY-")]))


def find(text: str, ascii_text: bytes) -> list[Span]:
    has_label = "Y" in text and "PRIVATE KEY" in text
    keys = list(_with_first_line(text)) if has_label else []
    position = 0
    for start, end in _RUNS.within(ascii_text, _LONG if has_label else min(_WIDTHS)):
        if start >= position and (line := _LINE.search(text, start, end)):
            key, position = _without_first_line(text, line)
            keys += filter(None, [key])
    return keys


def _with_first_line(text: str) -> Iterator[Span]:
    """Code that handles keys has their first and last lines too, with no base64 between."""
    before, *pieces = re.split(f"({_BEGIN.pattern}|{re.escape(KEY_MARK)})", text)
    position = len(before)
    for opening, rest in zip(pieces[::2], pieces[1::2], strict=True):
        last_line = None if opening == KEY_MARK else _END.search(rest, 0, _LONGEST_KEY)
        if last_line and any(map(shapes.looks_random, re.findall(f"{_BASE64}{{16,}}", rest[: last_line.start()]))):
            length = last_line.end()
        else:
            length = _end_of_body(rest, 0)
        if length:
            yield position, position + len(opening) + length
        position += len(opening) + len(rest)


def _next_line(text: str, position: int, margin: str) -> re.Match[str] | None:
    """In a log, each line has a margin like that of the line before, such as a time and a program's name."""
    if margin.endswith(" ") and (newline := _NEWLINE.match(text, position)):
        start = newline.end() + len(margin)
        if not _NEWLINE.search(text, newline.end(), start) and (line := _AFTER_MARGIN.match(text, start)):
            return line
    return _NEXT_LINE.match(text, position)


def _margin(text: str, start: int) -> str:
    return line_before(text, start).rpartition("\\n")[2]


def _end_of_body(text: str, position: int, margin: str = "") -> int:
    """Where the lines of base64 end that follow a position. The last may be short."""
    while (line := _next_line(text, position, margin)) and _is_base64(line[1], text, line.end()):
        position = line.end()
    closing = _CLOSING.match(text, position) if position else None
    return closing.end() if closing and "PRIVATE" in closing[1] else position


def _is_base64(line: str, text: str, end: int) -> bool:
    if _CLOSING.match(text, end):
        return True
    if len(line) < 16 and not _ENDS_LINE.match(text, end):
        return False
    is_padded = line.endswith("=") and len(line.lstrip("+")) % 4 == 0
    return is_padded or (shapes.looks_random(line) and not shapes.is_identifying(line.lstrip("+")))


def _without_first_line(text: str, line: re.Match[str]) -> tuple[Span | None, int]:
    """The key that begins with a line of base64, if any, and how far the text was read."""
    is_telling = _TELLING.search(line[0], 0, _LONGEST_KEY)
    if not is_telling and not _is_line_of_pem(text, line):
        return None, line.end()
    start = line.start() + _before_value(line[0])
    end = _end_of_body(text, line.end(), _margin(text, line.start()))
    if is_telling:
        return (start, end), end
    return None if _is_public(text, line.start(), end) else (_start_of_body(text, start), end), end


def _before_value(line: str) -> int:
    """The length of a diff's mark, or of the end of a name with its `=`, which are base64's characters too."""
    if line[0] == "+" and len(line) - 1 in _WIDTHS:
        return 1
    return line.rstrip("=").rfind("=") + 1


def _is_line_of_pem(text: str, line: re.Match[str]) -> bool:
    """It has the width of one and a line to itself, or is followed by another or by a key's last line."""
    body = line[0][_before_value(line[0]) :]
    is_last = _CLOSING.match(text, line.end())
    if not (is_last or len(body) in _WIDTHS) or body.islower() or body.isupper() or not shapes.looks_random(body):
        return False
    if is_last:
        return True
    margin = _margin(text, line.start())
    following = _next_line(text, line.end(), margin)
    if following and (len(following[1]) == len(line[0]) or _CLOSING.match(text, following.end())):
        return True
    if margin.endswith('"'):  # it begins a string, which may be an id
        return text.startswith("\\n", line.end())
    return bool(_ONLY_MARGIN.fullmatch(margin) and not margin.endswith(": ") and _ENDS_LINE.match(text, line.end()))


def _is_public(text: str, start: int, end: int) -> bool:
    """A certificate or a public key, by the line before or after it."""
    return bool(_PUBLIC_BEGIN.search(text, max(0, start - 200), start) or _CLOSING.match(text, end))


def _start_of_body(text: str, start: int) -> int:
    """A cut can leave the end of the line before."""
    remnant = compiled(rf"(?<!\\)({_BASE64}{{4,70}}+){_BREAK}\+?\Z").search(text, max(0, start - 140), start)
    is_base64 = remnant and shapes.looks_random(remnant[1]) and not shapes.is_identifying(remnant[1])
    return remnant.start() if remnant and is_base64 else start
