"""The ways in which settings, programs, markup and command lines give a value to a name.

Each pattern is matched at the end of a name, and ends where the value begins.
"""

import re

from agent_history_core.extract.redact import groups
from agent_history_core.extract.redact.scanning import ANY_QUOTE, NEWLINE, Span, line_before
from agent_history_core.extract.redact.values import QUOTE, Name, secrets_at
from agent_history_core.system.secrets.names import Secrecy
from agent_history_core.system.secrets.patterns import lazy
from agent_history_core.system.secrets.verdicts import is_secret

_Q = ANY_QUOTE
# What may close a name: a quote, bold type, a bracket, a remark such as `(prod)`, a tag, or SQL's `FOR user`.
_CLOSER = rf"(?:{_Q}|\*\*|\[\d{{0,4}}\]|\]| \([\w ]{{1,20}}\)|</\w{{1,6}}>| FOR \S{{1,80}}){{0,3}}+"
_TYPE = r"\??: ?[A-Za-z&][\w.&'<>\[\]|?, ]{0,40}?(?= = )|: ?str(?:ing)?(?==)| (?:string|str|\[\]byte|As String)"
_SIGN = r"""[!=]==?(?=[ "'\\])|[:?+]?=>?|<-|:-(?=[^\s>])|:(?!:)|：|%3[Dd]"""
_ASSIGNED = lazy(
    rf"{_CLOSER}(?:{_TYPE})?(?P<sign>[ \t]{{0,80}}+(?:{_SIGN})(?:\*\*(?= )|</\w{{1,6}}>)?[ \t]{{0,80}}+)"
    r"(?:\*\*(?=\w)|!![a-z]{1,9} |\\\n {0,40})?"
)
_IS_BRANCH = lazy(rf"\s\? {_Q}\Z")  # as in `hidden ? "password" : "text"`
_SHELL_VARIABLE = lazy(rf"{_Q}?\$\{{\w{{1,80}}+:[-=]")
_SHELL_DEFAULT = lazy(r"""[^\s"']{1,300}?(?=\}(?:[\s"'\\@:/,]|\Z))""")
_ELEMENT = lazy(rf"""{_Q}?(?: [\w:-]{{1,30}}={_Q}[^"'<>]{{0,99}}{_Q}){{0,4}}>(?:<!\[CDATA\[)?\s{{0,80}}""")
_NAMES_ELEMENT = lazy(rf"(?:<(?:\w+:)?|\b(?:name|key|id)={_Q})\Z")
_ELEMENT_TEXT = lazy(r"(?:(?!\]\]>)[^<\n])++(?=\s{0,80}(?:</|\]\]>))")
_LONGEST_ELEMENT = 20_000
# The name is itself a value, and a field such as `value` follows, perhaps after a few that describe it.
_BETWEEN_FIELDS = rf"(?:[\s,{{>+-]|{NEWLINE}|# [^\n\\]{{0,200}}+|</\w{{1,20}}>|\d{{1,9}}[→\t]){{1,60}}+"
_OTHER_FIELD = (
    rf"""{_Q}?(?:type|description|sensitive|id|class|ref){_Q}?(?:\s{{0,40}}[:=]\s?|\s)(?:{_Q}[^"\n]{{0,200}}+"|\w++)"""
)
_VALUE = r"(?:(?:Parameter|Secret)?[Vv]alue|default|content|secret-string|body|string|text)"
_VALUE_FIELD = rf"<{_VALUE}>|{_Q}?{_VALUE}{_Q}? {{0,40}}[:=] ?|(?<=--){_VALUE} "
_LABELLED = lazy(
    rf"(?: (?:field|input))?{_Q}?{_BETWEEN_FIELDS}(?:{_OTHER_FIELD}{_BETWEEN_FIELDS}){{0,3}}(?:{_VALUE_FIELD})"
)
_CHANGED_VALUE = lazy(rf"(?:(?!{NEWLINE}).){{0,2000}}+{NEWLINE}\+ {{0,40}}{_Q}?value{_Q}? {{0,40}}[:=] ?")
_LABEL = rf"{_Q}?\b(?:name|key){_Q}? ?[:=] ?{_Q}?\Z"
_ENDS_LABEL = lazy(_LABEL)
_VALUE_FIRST = lazy(rf"value{_Q}? ?[:=] ?((?:(?!value)[^\s,}}])++),?\s{{0,40}}+{_LABEL}")
_LONGEST_VALUE_FIRST = 400
# A string that follows as the next argument, as a default, or in a call such as `setPassword(`.
_TYPES_IN = r"\.(?:fill|type|send_keys|sendKeys)\("
_ARGUMENT = lazy(
    rf"(?:{_Q}(?:\]{_Q}|[\])])?(?:,| \|\|| \?\?| or|{_TYPES_IN})|\(| \|\|| \?\?)\s{{0,40}}(?=[bruf]?\\{{0,7}}[\"'])"
)
_OPENS_PAIR = lazy(r"""[(\[]\s*\\*["'](?:#|\w*\[\w+=\\*["']?)?\Z""")
_ANOTHER_NAME = lazy(r"""\\*["'](?:[A-Z_]+|--[a-z-]+)\\*["']""")
_SPACED = lazy(rf"(?:{_Q}|\*\*)?(?:(?: for [\w@.-]{{1,60}})?(?: is| was|:)?[ \t]{{1,40}}+|\n)(?:\*\*)?")
# After a flag: another flag, the name of its argument in a usage text, or a word of a sentence about it.
_NO_ARGUMENT = lazy(r"--?[a-z][a-z-]*+(?![^\s=])|(?:[a-z]{1,4}|(?:flag|option|argument)s?|[A-Z_]+)(?![^\s.,\]])")
# Before a name that a space alone parts from its value: `.netrc`, a Dockerfile, a program's `config set`.
_DIRECTIVE = lazy(r"(?:\bmachine\s.{1,120}\slogin\s+\S+|\bENV|\bsetenv|\bconfig\w* set)(?:\s|\\n)+\Z", re.DOTALL)
_TOO_SHORT = lazy(r"\S{0,7}+\s\S{0,7}+\s")  # for a secret that must look like one, with or without a scheme
_LONG_ID = lazy(rf"{_Q}?[\da-fA-F]{{8}}[\da-fA-F-]{{24,120}}+(?!\w)")  # a UUID, or hex of that length or more
_SQL_BEFORE = lazy(r"(?:with|encrypted|login|(?:user|role) \S+) \Z", re.IGNORECASE)


def secrets_of(text: str, name: Name, end: int) -> list[Span]:
    """The secrets that are given to a name which ends at `end`."""
    if field := _LABELLED.match(text, end):
        return _labelled(text, field, name)
    if _ENDS_LABEL.search(text, max(0, name.start - 16), name.start) and (earlier := _value_before(text, name)):
        return secrets_at(text, earlier.start(1), name)
    if assigned := _ASSIGNED.match(text, end):
        return _assigned(text, assigned.end(), name, assigned["sign"])
    if (element := _ELEMENT.match(text, end)) and _NAMES_ELEMENT.search(line_before(text, name.start, 40)):
        return _element_text(text, element.end(), name)
    if argument := _ARGUMENT.match(text, end):
        return _argument(text, argument, name)
    if space := _SPACED.match(text, end):
        return _spaced(text, space, name)
    return []


def _assigned(text: str, start: int, name: Name, sign: str) -> list[Span]:
    is_in_path = text.endswith("/", 0, name.start) or (sign == ":" and text.endswith(":", 0, name.start))
    if sign[0] == ":" and (is_in_path or name.text == "PASS"):  # a file's or a resource's name, a test's result
        name = name.at_most(Secrecy.FAINT)
    if sign.strip() == ":" and _IS_BRANCH.search(text, max(0, name.start - 12), name.start):
        name = name.at_most(Secrecy.FAINT)
    if default := _shell_default(text, start, name, sign):
        return [default.span()] if is_secret(name.text, name.level, default[0]) else []
    if "==" in sign or "!=" in sign:
        return secrets_at(text, start, name.at_most(Secrecy.LIKELY)) if QUOTE.match(text, start) else []
    if block := groups.BLOCK.match(text, start):
        return groups.in_block(text, block, name)
    return groups.in_brackets(text, start, name) or secrets_at(text, start, name, sign)


def _shell_default(text: str, start: int, name: Name, sign: str) -> re.Match[str] | None:
    """As in `${DB_PASSWORD:-...}`, or in `password: ${OTHER:-...}`."""
    if sign in (":-", ":=") and text.endswith("${", 0, name.start):
        return _SHELL_DEFAULT.match(text, start)
    variable = _SHELL_VARIABLE.match(text, start)
    return _SHELL_DEFAULT.match(text, variable.end()) if variable else None


def _labelled(text: str, field: re.Match[str], name: Name) -> list[Span]:
    """As in `name: DB_PASSWORD` with `value: ...` after it. A diff has the old value and the new."""
    start = field.end()
    if field[0].endswith(">"):
        return _element_text(text, start, name)
    if block := groups.BLOCK.match(text, start):
        return groups.in_block(text, block, name._replace(start=start - len("value: ")))
    may_be_code = field[0].lstrip("\"'").startswith(", ")
    starts = [start, changed.end()] if (changed := _CHANGED_VALUE.match(text, start)) else [start]
    return [span for start in starts for span in secrets_at(text, start, name, " = " if may_be_code else "")]


def _value_before(text: str, name: Name) -> re.Match[str] | None:
    """As in `value: ...` with `name: DB_PASSWORD` after it."""
    return _VALUE_FIRST.search(text, max(0, name.start - _LONGEST_VALUE_FIRST), name.start)


def _element_text(text: str, start: int, name: Name) -> list[Span]:
    found = _ELEMENT_TEXT.match(text, start, start + _LONGEST_ELEMENT)
    return [found.span()] if found and is_secret(name.text, name.level, found[0].strip()) else []


def _argument(text: str, joint: re.Match[str], name: Name) -> list[Span]:
    """In a list of names, the next string is another name. So the name must be a flag, or open its brackets."""
    is_flag, own_name = name.text.startswith("--"), name.text.rpartition(".")[2]
    is_listed = "," in joint[0] and not _OPENS_PAIR.search(text, max(0, name.start - 40), name.start)
    if _ANOTHER_NAME.match(text, joint.end()):
        return []
    if is_listed and not is_flag:
        name = name.at_most(Secrecy.FAINT)
    elif not (is_flag or own_name.isupper() or own_name.startswith(("set", "with"))):
        name = name.by_look_alone()
    return secrets_at(text, joint.end(), name)


def _spaced(text: str, space: re.Match[str], name: Name) -> list[Span]:
    """After a flag, in SQL, and in files such as `.netrc`. In prose, a value must look like a secret."""
    start = space.end()
    before = text[max(0, name.start - 200) : name.start]
    if space[0].isspace():
        if (
            name.text.startswith("-")
            and name.text.lstrip("-")[0].isalpha()
            and (name.text[1] == "-" or before[-1:] == " ")
        ):
            return [] if _NO_ARGUMENT.match(text, start) else secrets_at(text, start, name)
        if space[0] != "\n" and _is_statement(text, start, name, before):
            return secrets_at(text, start, name)
    if _TOO_SHORT.match(text, start) or text.startswith("(", start):
        return []
    if space[0] == "\n" and before.rpartition("\n")[2].strip():
        return []
    if name.may_name_an_id and _LONG_ID.match(text, start):
        return secrets_at(text, start, name.by_look_alone(), " ")
    if name.level < Secrecy.KEY or space[0] == "\n":
        return secrets_at(text, start, name.by_look_alone().at_most(Secrecy.FAINT), " ")
    may_be_named = name.text.lower().endswith(("secret", "key")) and space[0].isspace()  # `get secret a-long-name`
    return secrets_at(text, start, name.by_look_alone().at_most(Secrecy.LIKELY if may_be_named else name.level), " ")


def _is_statement(text: str, start: int, name: Name, before: str) -> bool:
    if text.startswith(("'", '"', '\\"'), start) and (name.text.isupper() or _SQL_BEFORE.search(before[-60:])):
        return True
    if name.text in ("requirepass", "masterauth"):
        return True
    return any(word in before for word in ("machine", "ENV", "set")) and bool(_DIRECTIVE.search(before))
