"""Closing the block that a piece of Markdown leaves open, so that it does not swallow what follows."""

import re

_QUOTE = re.compile(r" {0,3}> ?")
_ITEM = re.compile(r" {0,3}(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?=\S)| |$)")
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
# The blocks of HTML that go on past an empty line, each with its end.
_RAW_HTML = re.compile(r" {0,3}<(?:(pre|script|style|textarea)(?:[\s>]|$)|(!--|\?|!\[CDATA\[))", re.IGNORECASE)
_HTML_ENDS = {"!--": "-->", "?": "?>", "![cdata[": "]]>"}
_LINE_BREAK = re.compile(r"\r\n?|\n")
_DEEPEST = 20


def lines_of(text: str) -> list[str]:
    """As Markdown counts them, with one more if that is needed to close a block."""
    lines = _LINE_BREAK.split(text)
    margins: list[str] = []  # what each quote or list item puts before its lines
    closing = indent = ""
    for line in lines:
        depth, rest = _within(margins, line.expandtabs(4))
        if closing and depth == len(margins):
            closing = "" if _closes(rest, closing) else closing
            continue
        del margins[depth:]
        rest = _enter(margins, rest)
        closing, indent = _opened_by(rest), rest.removesuffix(rest.lstrip(" "))
    return [*lines, "".join(margins) + indent + closing] if closing else lines


def _within(margins: list[str], line: str) -> tuple[int, str]:
    """How many of the open quotes and items a line goes on with, and the rest of it."""
    for depth, margin in enumerate(margins):
        if margin == "> " and (quote := _QUOTE.match(line)):
            line = line[quote.end() :]
        elif margin != "> " and (line.startswith(margin) or not line.strip()):
            line = line[len(margin) :]
        else:
            return depth, line
    return len(margins), line


def _enter(margins: list[str], line: str) -> str:
    """Add the quotes and items that a line begins, and return the rest of it."""
    while len(margins) < _DEEPEST and (found := _QUOTE.match(line) or _ITEM.match(line)):
        margins.append("> " if ">" in found[0] else " " * found.end())
        line = line[found.end() :]
    return line


def _opened_by(line: str) -> str:
    """What would close the block that a line opens."""
    if fence := _FENCE.match(line):
        return fence[1]
    html = _RAW_HTML.match(line)
    if not html:
        return ""
    closing = f"</{html[1].lower()}>" if html[1] else _HTML_ENDS[html[2].lower()]
    return "" if _closes(line, closing) else closing


def _closes(line: str, closing: str) -> bool:
    if closing[0] not in "`~":
        return closing in line.lower()
    return line.lstrip(" ").startswith(closing) and not line.startswith("    ") and not line.strip().strip(closing[0])
