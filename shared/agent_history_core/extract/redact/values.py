"""Reading the value that stands at a place in a text: where it ends, and whether it is a secret or code."""

import re
from functools import cache
from typing import NamedTuple

from agent_history_core.extract.redact.scanning import Span, line_before
from agent_history_core.system.secrets import MARK, shapes
from agent_history_core.system.secrets.names import Secrecy, mentions_secret
from agent_history_core.system.secrets.patterns import compiled, lazy
from agent_history_core.system.secrets.verdicts import SCHEME, is_secret, start_of_secret


class Name(NamedTuple):
    """A secret's name in a text."""

    text: str
    level: Secrecy
    start: int

    def at_most(self, level: Secrecy) -> "Name":
        return self._replace(level=min(self.level, level))

    @property
    def may_name_an_id(self) -> bool:
        """Whether its secret may be a UUID or look like a hash, as many services' tokens do."""
        return self.level >= Secrecy.KEY or (self.level >= Secrecy.LIKELY and self.text.lower().endswith("token"))

    def by_look_alone(self) -> "Name":
        """For a value that is only near the name, and so must look like a password."""
        return Name("", min(self.level, Secrecy.PHRASE), self.start)


# A string's opening, with any prefix such as `b`. In JSON within JSON, backslashes stand before the quote.
QUOTE = lazy(r"""(?:[bruf]{1,2}|[NEL@$])?("{3}|'{3}|\\{0,7}["'`])|(&quot;|“|‘)""")
_CLOSERS = {"“": "”", "‘": "’"}
# What ends any value that has no quotes: an escaped newline, a closing tag, or the end of a string around it.
_ENDS = r"""\\+(?:[nr]|["'](?![\w]))|</[a-z]{1,30}+>|<br>|["'][}\]]++(?!\S)|\\*["'`][,:\]})]++\\*["'{\[]"""
_NEXT_VARIABLE = r"[;&,][A-Z][A-Z_]{2,40}="
_NEXT_FIELD = r"""[;&,](?:amp;)?(?:[A-Za-z][a-z_]{1,20}+(?:[ A-Z][A-Za-z][a-z_]{0,20}+){0,3}|[A-Z_]{3,40})[=:]"""
_PUNCTUATION = ",;:&.\\\"'`)]}>*|"  # that of the text around a value
_LINE_START = lazy(r"(?:\A|\\n)[\s\d→:+#>*\"'-]*(?:export |set |ENV |ARG )?\Z")
_LINE_END = lazy(r"[ \t]*(?:\n|\Z|\\+n| #)")
_COOKIES = lazy(r"""[^\s;"'\\]++(?:;[^\s;"'\\]++)*+(?:[;,] [\w.-]++=[^\s;"'\\]*+)*+""")
_WORD = lazy(r"\S*+")
_NAMES = r"[A-Za-z_$@][\w$]*+(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]*+)*+"
_EXPRESSION = lazy(rf"[&*!(\[{{]*+(?P<names>{_NAMES})(?:[!?]|(?P<call>!?[(\[<{{].*))?")
_NO_CODE = lazy(r"\w[)}]\w|\w\]\d")
_CALL = lazy(r"[a-z_.]{3,}\(")
_DECLARATOR = lazy(r"[*&]{1,2}[A-Za-z_]\w*+ ?\((?:\)|\s|$|[A-Za-z_]\w*+[ ,)])|\*{1,2}[a-z_]++[;,)]")  # in C
_TYPE = lazy(
    r"(?:str|string|text|bytes?|char|varchar|bool|boolean|number|u?int|[uif]|float|any|unknown|object|never|secret"
    r"|required|optional|yes|no|off|same|inherit|await|new)\d{0,3}"
    r"|(?:[A-Z][a-z]*)*(?:Str|String|Text|Bytes|Field|Type|Input|Option|Optional|Value|Hash|Schema|Config|Ref)"
    r"|[A-Z]\w*(?:Key|Token|Types?)",
)


def secrets_at(text: str, start: int, name: Name, sign: str = "") -> list[Span]:
    """The secret that begins at a place, if any. `sign` assigns it, with its spaces; without one it is no code."""
    quote = QUOTE.match(text, start)
    span = _quoted(text, quote, name) if quote else _bare(text, start, name, sign)
    return [span] if span else []


def _bare(text: str, start: int, name: Name, sign: str) -> Span | None:
    if name.level < Secrecy.PASSWORD and (scheme := SCHEME.match(text, start)):
        start, name, sign = scheme.end(), name._replace(level=Secrecy.LIKELY), ""
    pattern = _bare_value(_ending(text, name, sign in ("=", ":")))
    found = pattern.match(text, start, start + shapes.JUDGED_CHARS)
    if not found:
        return None
    if "cookie" in name.text.lower() and "=" in found[0]:
        return _cookies(text, start, name)
    value = _without(found[0], _PUNCTUATION)
    if not is_secret(name.text, name.level, value):
        return None
    if sign and not value.startswith(MARK) and _is_code(text, start, value, name, sign):
        return None
    whole = (pattern.match(text, start) or found)[0]
    is_line = _starts_line(text, name) and sign.strip() and not text.endswith(("'", '"'), 0, name.start)
    return start, start + len(_without(whole, ",;\\" if is_line else _PUNCTUATION))


def _without(value: str, punctuation: str) -> str:
    kept = value.rstrip(punctuation)
    return kept + "]" if kept.endswith(MARK[:-1]) and kept != value else kept


def _ending(text: str, name: Name, is_packed: bool) -> str:
    """What else ends the value, by what stands before its name. Fields that are packed have no spaces between."""
    before = text[name.start - 1 : name.start]
    if before in ("?", "&"):
        return r"""[&#"']"""
    if before in ('"', "'", "`") and not text.startswith(before, name.start + len(name.text)):
        return rf"{before}|{_NEXT_FIELD}"
    return _NEXT_VARIABLE if before != ";" and (name.text.isupper() or not is_packed) else _NEXT_FIELD


@cache
def _bare_value(ending: str) -> re.Pattern[str]:
    return compiled(rf"(?:(?!{_ENDS}|{ending})[^\s\u3000-\u9fff\uff00-\uffef])++")


def _cookies(text: str, start: int, name: Name) -> Span | None:
    judged = _COOKIES.match(text, start, start + shapes.JUDGED_CHARS)
    if judged and is_secret(name.text, name.level, judged[0]):
        return (_COOKIES.match(text, start) or judged).span()
    return None


@cache
def _string_body(quote: str) -> re.Pattern[str]:
    closer = re.escape(_CLOSERS.get(quote, quote))
    if quote in ('"""', "'''"):
        return compiled(rf"(?:(?!{closer}).)*+(?P<closer>{closer})?", re.DOTALL)
    if len(quote) == 1:
        return compiled(rf"(?:[^{quote}{closer}\\\n]++|\\.|{closer}{closer}(?=\w))*+(?P<closer>{closer})?")
    return compiled(rf"(?:(?!{closer})(?:\\++[^\n]|[^\n]))*+(?P<closer>{closer})?")


def string_at(text: str, quote: re.Match[str]) -> tuple[Span, int]:
    """The inside of the string that a quote opens, and where the string ends. One that was cut ends with its word."""
    start = quote.end()
    body = _string_body(quote[1] or quote[2]).match(text, start)
    if body and body["closer"]:
        return (start, body.start("closer")), body.end()
    word = _WORD.match(text, start)
    end = word.end() if word else start
    return (start, end), end


def _quoted(text: str, quote: re.Match[str], name: Name) -> Span | None:
    (start, end), _ = string_at(text, quote)
    value = text[start : min(end, start + shapes.JUDGED_CHARS)]
    if quote[1] and line_before(text, quote.start(1)).count(quote[1]) % 2:  # it may close a string: `ask("Password: ")`
        if not value[:1].isalnum() and not value.startswith(MARK) and not shapes.looks_generated(value):
            return None
        name = name if " " not in value else name.at_most(Secrecy.LIKELY)
    if quote[1] == "`" and " " in value and not SCHEME.match(value):  # a command, or words about code
        return None
    offset = start_of_secret(name.text, name.level, value.strip("\n"))
    return None if offset is None else (start + offset, end)


def _starts_line(text: str, name: Name) -> bool:
    return bool(_LINE_START.search(line_before(text, name.start, 60)))


def _is_code(text: str, start: int, value: str, name: Name, sign: str) -> bool:
    """Without quotes, `hunter` is a password in a file of settings, and a variable or a type in a program."""
    if sign == " " and _DECLARATOR.match(text, start):
        return True
    if shapes.looks_like_passphrase(value):
        return False
    expression = _EXPRESSION.fullmatch(value)
    if shapes.looks_random(value):
        names = expression["names"] if expression else ""
        is_call = sign != "=" and _CALL.match(value) and text[start : start + len(value) + 1].count(")")
        return bool(is_call) or (len(names) >= 6 and shapes.has_word(names) and not shapes.looks_random(names))
    if _NO_CODE.search(value) and _is_setting(text, start, value, name, sign):
        return False
    if _TYPE.fullmatch(value) or value[0] in "([{<|":
        return True
    if not expression:
        is_words = re.fullmatch(r"[^\W\d]+(?:[-'/][^\W\d]+)*:?", value)
        return not _is_setting(text, start, value, name, sign) if is_words else bool(re.search(r"[(\[{]", value))
    if expression["call"] or text.startswith("(", start + len(value)):
        return True
    is_reference = value.rstrip("!") != expression["names"] or bool(re.search(r"[.:>]", value))
    if is_reference or (mentions_secret(value) and value[0].islower() and not re.search(r"\d\d", value)):
        return not (name.text.isupper() and _is_setting(text, start, value, name, sign))
    return not re.search(r"\d|!", value) and not _is_setting(text, start, value, name, sign)


def _is_setting(text: str, start: int, value: str, name: Name, sign: str) -> bool:
    """Whether a value of plain words is laid out as in a shell, a `.env` file or YAML."""
    end = start + len(value)
    if name.level < Secrecy.PASSWORD and not name.text.isupper() and not re.fullmatch("[a-z]{12,}", value):
        return False
    if sign == "=":
        return not text.startswith((",", ")"), end)
    if not (_LINE_END.match(text, end) and _starts_line(text, name)):
        return False
    return sign.strip() == ":" or (value.isalpha() and (len(value) >= 12 or value[0].isupper()))
