"""Values that are given to a secret's name, in the layouts of settings, programs, markup and command lines."""

import re
import string
from collections.abc import Iterator

from agent_history_core.extract.redact.scanning import Span, line_before
from agent_history_core.extract.redact.values import QUOTE, Name, secret_at, string_at
from agent_history_core.system.secrets.names import OTHER_STEMS, PASSWORD_STEMS, Secrecy, level_within, secrecy
from agent_history_core.system.secrets.verdicts import is_secret

_NAME_CHARS = string.ascii_letters + string.digits + "_.-"
_MOST_ITEMS = 50
_REST_OF_NAME = r"[a-z0-9_-]{0,60}+(?:\.(?:prod|dev|staging|test|value|\d)[a-z]{0,9}+)?"
# A name is looked at only if a value may follow. That of a password may be a plain word, and any other is long.
_OTHER_WORD = (
    r"(?!(?<=pass)(?:ed|es|ing)\b|(?<=auth)(?:or(?!iz)|en)|(?<=token)iz|(?<=_pat)[a-z]|(?<=sig)(?!(?:nature)?=))"
)
_ANY_VALUE = r"(?![.;)/])"
_LONG_VALUE = r"""(?=[\\"'`*\]]{0,9}+(?:
      [ \t]{0,80}+(?: [:=]{1,2}+(?![ ]?[a-z_.]{1,12}+[,;)\n]) | [?+]= | [<>|&\[{\n] | [,(]\s{0,40}+(?:[\\"']|\w{0,9}value) )
    | [ \t]{1,40}+(?: (?:is|was|for)[ ] | (?:as[ ])?str | [(\\"'`] | -- | [a-z]++= | (?![a-z]{1,15}+[\s.,:;)(])\S{8} )
    | (?<=\\)n ))"""
_CANDIDATES = [
    (stem, re.compile(stem + _OTHER_WORD + _REST_OF_NAME + value, re.VERBOSE))
    for stems, value in ((PASSWORD_STEMS, _ANY_VALUE), (OTHER_STEMS, _LONG_VALUE))
    for stem in stems
]

_Q = r"""(?:\\{0,7}["'`]|&quot;)"""
_NEWLINE = r"(?:\n|\\{1,4}n)"
_CLOSER = rf"(?:{_Q}|\*\*|\[\d{{0,4}}\]|\]| \([\w ]{{1,20}}\)|</\w{{1,6}}>){{0,3}}+"
_TYPE = rf"(?:\??: ?[A-Za-z&][\w.&'<>\[\]|?, ]{{0,40}}?| (?:string|str|\[\]byte|As String))(?= = | ?= ?{_Q})"
_SIGN = r"""(?:[!=]==?(?=[ "'\\])|[:?+]?=>?|<-|:-(?=\w)|:(?!:)|：)"""
# Each layout is matched at the end of a name, and ends where the value begins.
_ASSIGNED = re.compile(
    rf"{_CLOSER}(?:{_TYPE})?(?P<sign>[ \t]{{0,80}}+{_SIGN}(?:\*\*(?= )|</\w{{1,6}}>)?[ \t]{{0,80}}+)(?:\*\*(?=\w))?"
)
_ELEMENT = re.compile(rf"""(?:{_Q})?(?: [\w:-]{{1,30}}={_Q}[^"'<>]{{0,99}}{_Q}){{0,4}}>(?:<!\[CDATA\[)?\s{{0,80}}""")
_ELEMENT_TEXT = re.compile(r"(?:(?!\]\]>)[^<\n])++(?=\s{0,80}(?:</|\]\]>))")
_VALUE_FIELD = r"(?:(?:Parameter|Secret)?[Vv]alue|default|content|secret-string|body|string)"
_LABELLED = re.compile(
    rf"""{_Q}?(?:(?:[\s,{{+-]|{_NEWLINE}|</\w{{1,20}}>){{1,60}}+
          (?:{_Q}?(?:type|description|sensitive|id|class|-?-?type){_Q}?(?:\s{{0,40}}[:=]\s?|\s)(?:{_Q}[^"\n]{{0,200}}+"|\w++))?
        ){{1,4}}?
        (?:<{_VALUE_FIELD}>|{_Q}?{_VALUE_FIELD}{_Q}?[ ]{{0,40}}[:=][ ]?|(?<=--){_VALUE_FIELD}[ ])""",
    re.VERBOSE,
)
_CHANGED_VALUE = re.compile(rf"{_NEWLINE}\+ {{0,40}}{_Q}?value{_Q}? {{0,40}}[:=] ?")  # the next line of a diff
_REST_OF_LINE = re.compile(rf"(?:(?!{_NEWLINE}).){{0,999}}+")
_ARGUMENT = re.compile(rf"(?:(?!`){_Q}\]?\)?(?:, ?| \|\| | \?\? | or )|\(| (?:\|\||\?\?) )\s{{0,40}}(?=[bruf]?{_Q})")
_SPACED = re.compile(rf"(?:{_Q}|\*\*)?(?:(?: for [\w@.-]{{1,60}})?(?: is| was|:)?[ \t]{{1,40}}+|\n)(?:\*\*)?")
# Before a string: a list's bracket, or calls that only wrap it, as in `SecretStr(` and `[]byte(`.
_WRAPPER = re.compile(r"(?:(?:new )?[\w.:\[\]]{0,40}\(|[\[{]|!!\w{1,9} |&\w{1,40} ){1,3}(?:\s|\\{1,4}n){0,80}")
_NEXT_ITEM = re.compile(rf"(?:[\s,+:]|{_NEWLINE}){{1,80}}+")
_BLOCK = re.compile(rf"(?P<scalar>[|>][+-]?\d?|<<[-~]?['\"]?[A-Z]{{1,9}}['\"]?)? {{0,9}}(?={_NEWLINE})")
_BLOCK_LINE = re.compile(
    rf"{_NEWLINE}(?: {{0,9}}\d{{1,9}}[→\t:])?(?P<margin>[+-]?[ \t]{{0,200}}+)(?P<item>- )?(?P<text>(?:(?!{_NEWLINE}).)++)"
)
_OPENS_BLOCK = re.compile(r""": [|>][+-]?$|^[\w-]++:$|[=:] ?<<[-~]?['"]?[A-Z]{1,9}['"]?$""")
_BEARER = re.compile(r"bearer +(?=[\w.~+/=-]{12})")
_SQL = re.compile(rf"identified (?:with \w{{1,40}} )?(?:by|as) (?:password )?(?={_Q}|\w{{1,99}};)")
_ANNOUNCING = (("bearer", _BEARER, Secrecy.LIKELY), ("identified", _SQL, Secrecy.PASSWORD))


def find(text: str, lower: str) -> Iterator[Span]:
    covered = 0
    for start, end in _candidates(lower):
        if end > covered and (name := _name(text, start, end)):
            for span in _values(text, name, end):
                covered = max(covered, span[1])
                yield span
    for word, pattern, level in _ANNOUNCING:
        position = lower.find(word)
        while position >= 0 and (found := pattern.search(lower, position)):
            secret = secret_at(text, found.end(), Name(word, level, found.start()))
            position = secret[1] if secret else found.end()
            yield from filter(None, [secret])


def _candidates(lower: str) -> list[Span]:
    """From a stem in each name to the name's end."""
    starts: dict[int, int] = {}
    for stem, pattern in _CANDIDATES:
        if (first := lower.find(stem)) >= 0:
            starts |= {found.end(): found.start() for found in pattern.finditer(lower, first)}
    return [(starts[end], end) for end in sorted(starts)]


def _name(text: str, stem: int, end: int) -> Name | None:
    before = text[max(0, stem - 60) : stem]
    outside = before.rstrip(_NAME_CHARS)
    start = stem - len(before) + len(outside)
    if outside.endswith("\\") and text[start] in "nrt":
        start += 1
    name = text[start:end]
    level = secrecy(name)
    if level and level < Secrecy.KEY and outside[-2:-1].isalpha() and outside[-1] == " ":  # as in "API key"
        level = max(level, secrecy(f"{outside.rsplit(None, 1)[-1][-20:]} {name}".lower()))
    return Name(name, level, start) if level else None


def _values(text: str, name: Name, end: int) -> Iterator[Span]:
    """The secrets that follow a name which ends at `end`."""
    if labelled := _LABELLED.match(text, end):
        yield from _labelled(text, labelled, name)
    elif assigned := _ASSIGNED.match(text, end):
        yield from _assigned(text, assigned.end(), name, assigned["sign"])
    elif element := _ELEMENT.match(text, end):
        yield from _element_text(text, element.end(), name)
    elif argument := _ARGUMENT.match(text, end):
        is_variable = name.text.isupper() or name.text.startswith(("--", "set"))
        yield from _one(text, argument.end(), name if is_variable else name.at_most(Secrecy.LIKELY), is_plain=False)
    elif spaced := _SPACED.match(text, end):
        yield from _spaced(text, spaced, name)


def _one(text: str, start: int, name: Name, sign: str = "", is_plain: bool = True) -> list[Span]:
    """Unless it `is_plain` that the name has a value here, what follows may be another name."""
    span = secret_at(text, start, name, sign)
    if span and not is_plain and re.fullmatch(r"-*[A-Z_]+|--[a-z-]+", text[span[0] : span[1]]):
        return []
    return [span] if span else []


def _assigned(text: str, start: int, name: Name, sign: str) -> list[Span]:
    if sign[0] == ":" and (text.endswith("/", 0, name.start) or name.text == "PASS"):  # a file's name, a test's result
        name = name.at_most(Secrecy.FAINT)
    if "==" in sign or "!=" in sign:
        return _one(text, start, name.at_most(Secrecy.LIKELY)) if QUOTE.match(text, start) else []
    if block := _BLOCK.match(text, start):
        return list(_block(text, block, name))
    wrapper = _WRAPPER.match(text, start)
    if wrapper and (wrapped := list(_strings(text, wrapper.end(), name.at_most(Secrecy.LIKELY)))):
        return wrapped
    return _one(text, start, name, sign)


def _strings(text: str, position: int, name: Name) -> Iterator[Span]:
    """The secrets among the first strings of a list, or of a call's arguments."""
    level = name.level
    for _ in range(_MOST_ITEMS):
        if not (quote := QUOTE.match(text, position)):
            return
        (start, end), after = string_at(text, quote)
        comma = _NEXT_ITEM.match(text, after)
        if comma and ":" in comma[0]:
            level = level_within(text[start:end], name.level)
        else:
            yield from _one(text, position, name.at_most(level))
        if not comma:
            return
        position = comma.end()


def _block(text: str, opening: re.Match[str], name: Name) -> Iterator[Span]:
    """The lines below a name: YAML's block scalars and lists, or a value that did not fit on the name's line."""
    before = line_before(text, name.start).rstrip("\"'")
    depth = len(before) - len(before.rstrip(" +-"))
    is_scalar = bool(opening["scalar"])
    position = opening.end()
    while (line := _BLOCK_LINE.match(text, position)) and not _opens_block(line["text"]):
        is_inside = len(line["margin"]) + bool(line["item"]) > depth or (opening["scalar"] or "").startswith("<")
        start, position = line.span("text")
        if is_scalar and is_inside and not re.fullmatch(r"[A-Z]{1,9}", line["text"]):
            if is_secret(name.text, name.level, line["text"]):
                yield start, position
            continue
        alone = " " not in line["text"].strip() and not line["text"].endswith(":")
        if alone and not is_scalar:
            yield from _one(text, start, name.at_most(Secrecy.LIKELY if is_inside else Secrecy.FAINT), ": ")
        if not (alone and line["item"]):
            return


def _opens_block(line: str) -> bool:
    """Whether a line opens a block of its own, which is then read by its own name."""
    return bool(_OPENS_BLOCK.search(line))


def _labelled(text: str, field: re.Match[str], name: Name) -> list[Span]:
    """As in `name: DB_PASSWORD` with `value: ...` after it."""
    if field[0].endswith(">"):
        return _element_text(text, field.end(), name)
    if block := _BLOCK.match(text, field.end()):
        return list(_block(text, block, name._replace(start=field.end() - len("value: "))))
    is_in_code = text[name.start - 1 : name.start] in ("(", " ") and field[0].startswith(",")
    spans = _one(text, field.end(), name, " = " if is_in_code else "")
    old = _REST_OF_LINE.match(text, field.end())
    if old and (changed := _CHANGED_VALUE.match(text, old.end())):
        spans += _one(text, changed.end(), name)
    return spans


def _element_text(text: str, start: int, name: Name) -> list[Span]:
    found = _ELEMENT_TEXT.match(text, start, start + 100_000)
    return [found.span()] if found and is_secret(name.text, name.level, found[0].strip()) else []


def _spaced(text: str, space: re.Match[str], name: Name) -> list[Span]:
    """After a flag, and in files such as `.netrc`. In prose, only what looks like a secret is taken for one."""
    before = line_before(text, name.start, 80)
    start = space.end()
    if name.text.startswith("-") and not before[-1:].isalnum() and space[0].isspace():
        is_flag = re.compile(r"--?[a-z][a-z-]*+(?![^\s=])").match(text, start)
        is_prose = re.compile(r"(?:[a-z]{1,4}|flag|option|argument|[A-Z_]+)(?!\S)").match(text, start)
        return [] if is_flag or is_prose else _one(text, start, name)
    if space[0] == "\n" and not re.fullmatch(r"\s*", before):
        return []
    is_directive = re.search(r"(?:\blogin \S+|\bENV|\bsetenv|\bconfig\w* set|(?i:\bwith|encrypted)) +\Z", before)
    is_quoted = QUOTE.match(text, start) and name.text.isupper() and text[start] != "`"
    if space[0].isspace() and (is_quoted or name.text in ("requirepass", "masterauth")):
        return _one(text, start, name)
    if is_directive and space[0] == " ":
        is_prose = before.lower().endswith(("with ", "encrypted ")) and not QUOTE.match(text, start)
        if not is_prose:
            return _one(text, start, name)
    is_sure = name.level >= Secrecy.KEY and space[0] != "\n"
    return _one(text, start, name._replace(text="", level=Secrecy.LIKELY if is_sure else Secrecy.FAINT), " ")
