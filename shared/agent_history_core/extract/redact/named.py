"""Finding the names of secrets in a text. `layouts` and `prose` read what is given to each."""

import heapq
import re
import string
from collections.abc import Iterator
from itertools import groupby

from agent_history_core.extract.redact import layouts, margins, prose
from agent_history_core.extract.redact.scanning import Span
from agent_history_core.extract.redact.values import Name, secrets_at
from agent_history_core.system.secrets.names import OTHER_STEMS, PASSWORD_STEMS, Secrecy, secrecy
from agent_history_core.system.secrets.patterns import lazy

_NAME_CHARS = string.ascii_letters + string.digits + "_.-"
_REACH = 60  # of a name, to either side of its stem
_OTHER_WORD = r"""(?! (?<=pass)(?:ed|es|ing)\b | (?<=auth)(?:or(?!iz)|en) | (?<=token)iz | (?<=_pat)[a-z]
                    | (?<=pw)(?!d)[a-z]{3} | (?<=sig)(?!(?:nature)?=) )"""
_REST_OF_NAME = rf"[a-z0-9_-]{{0,{_REACH}}}+(?:\.(?:prod|dev|staging|test|value|\d)[a-z]{{0,9}}+)?"
# To save time, a name is passed over if no secret can follow. A password may be any word, but other secrets are long.
_ANY_VALUE = r"(?![.;)/] | ,[ ](?!type)[a-z]{1,4}+\W | [ ](?!(?:is|was|for|as|str)[ ])[a-z]{1,3}+[.,]?\s)"
_LONG_VALUE = r"""(?=[\\"'`*\]]{0,9}+(?:
      [ \t]{0,80}+(?:
          [:=]{1,3}+ (?! [ ]*+(?: [a-z_.]{1,12}+[,;)\n] | \d{1,7}+[\s,}] | [a-z_.]{3,40}+\((?![\\"'\n]) ) )
        | [?+!]= | [<>|&\[{}%\n] | [,(]\s{0,40}+(?:[\\"']{1,9}+[^\s"']{8}|[\\"']*+\w{0,9}(?:value|type)) )
    | [ \t]{1,40}+(?: (?:as[ ])?str | -- | [a-z]++= | \(\w | (?![a-z]{1,15}+[\s.,:;)("])[^\s$]{8} )
    | (?<=\\)n ) | (?<=cookie)[ ])"""
# Stems that begin alike are found in one pass over the text. Each search comes with what its stems begin with.
_CANDIDATES = [
    (
        alike[0] if len(alike) == 1 else alike[0][0],
        lazy(f"(?:{'|'.join(alike)}){_OTHER_WORD}{_REST_OF_NAME}(?:{value}|{prose.MAY_FOLLOW})", re.VERBOSE),
    )
    for stems, value in ((PASSWORD_STEMS, _ANY_VALUE), (OTHER_STEMS, _LONG_VALUE))
    for alike in ([*group] for _, group in groupby(sorted(stems), key=lambda stem: stem[0]))
]
_BEARER = lazy(r"bearer +(?=[\w.~+/=-]{12})")
_SQL = lazy(r"""identified (?:with \S{1,40} )?(?:by|as) (?:password )?(?=\\{0,3}["']|\w{1,99};)""")
# Words that are no names, and yet announce a secret.
_ANNOUNCING = (("bearer", _BEARER, Secrecy.LIKELY), ("identified", _SQL, Secrecy.PASSWORD))


def find(text: str, lower: str) -> list[Span]:
    spans: list[Span] = []
    ahead: list[Span] = []  # a heap. A name within a secret is not read, or a long one would be read again and again
    unmargined = None
    for stem, end in _candidates(lower):
        while ahead and ahead[0][1] < end:
            heapq.heappop(ahead)
        if (not ahead or stem < ahead[0][0]) and (name := _name(text, stem, end)):
            if margins.after_margin(text, stem) is None:
                found = _secrets_of(text, name)
            else:
                unmargined = unmargined or margins.Unmargined(text)
                found = _behind_margins(unmargined, stem, end) or _secrets_of(text, name)
            for span in found:
                spans.append(span)
                heapq.heappush(ahead, span)
    for word, pattern, level in _ANNOUNCING:
        if (first := lower.find(word)) >= 0:
            spans += _announced(text, pattern.finditer(lower, first), word, level)
    return spans


def _secrets_of(text: str, name: Name) -> list[Span]:
    end = name.start + len(name.text)
    return layouts.secrets_of(text, name, end) or prose.secrets_of(text, name, end)


def _behind_margins(unmargined: margins.Unmargined, stem: int, end: int) -> list[Span]:
    name = _name(unmargined.text, unmargined.inner(stem), unmargined.inner(end))
    return [unmargined.outer(span) for span in _secrets_of(unmargined.text, name)] if name else []


def _candidates(lower: str) -> list[Span]:
    """From a stem in each name to the name's end."""
    stems: dict[int, int] = {}
    for beginning, pattern in _CANDIDATES:
        if (first := lower.find(beginning)) >= 0:
            for found in pattern.finditer(lower, first):
                stems[found.end()] = found.start()
    return [(stems[end], end) for end in sorted(stems)]


def _name(text: str, stem: int, end: int) -> Name | None:
    before = text[max(0, stem - _REACH) : stem]
    outside = before.rstrip(_NAME_CHARS)
    start = stem - len(before) + len(outside)
    if outside.endswith("\\") and text[start] in "nrt":
        start += 1
    name = text[start:end]
    level = secrecy(name)
    if level is Secrecy.FAINT and outside.endswith(("?", "&")):  # as in `?key=`
        level = Secrecy.LIKELY
    elif level and level < Secrecy.KEY and name.isalpha() and outside[-2:-1].isalpha() and outside[-1] == " ":
        level = max(level, secrecy(f"{outside.split()[-1]} {name}".lower()))  # as in "API key"
    return Name(name, level, start) if level else None


def _announced(text: str, announcements: Iterator[re.Match[str]], word: str, level: Secrecy) -> list[Span]:
    spans: list[Span] = []
    for found in announcements:
        is_prose = text.startswith("identified", found.start()) and not _is_in_sql(text, found.start())
        if not is_prose and (not spans or found.start() >= spans[-1][1]):
            spans += secrets_at(text, found.end(), Name(word, level, found.start()))
    return spans


def _is_in_sql(text: str, position: int) -> bool:
    return bool(re.search(r"(?i)\b(?:(?:create|alter) user|grant) ", text[max(0, position - 200) : position]))
