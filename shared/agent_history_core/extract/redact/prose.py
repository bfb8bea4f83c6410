"""Secrets that a sentence introduces: "the password for the staging database is ...", "here is the key:".

The value may stand some words or lines after the name, so it must look like a secret by itself.
"""

from agent_history_core.extract.redact import nameless
from agent_history_core.extract.redact.scanning import ANY_QUOTE, NEWLINE, Span
from agent_history_core.extract.redact.values import Name, secrets_at
from agent_history_core.system.secrets import shapes
from agent_history_core.system.secrets.names import Secrecy
from agent_history_core.system.secrets.patterns import lazy

# The words with which a sentence goes on about the secret that it has named.
_GOES_ON = (
    r"(?:is|was|are|has|will|should|set|reset|changed|generated|created"
    r"|for|of|to|on|in|from|below|that|which|[iI]|we|you|\#?\d\d?)\b"
)
# A quick test, at the end of a name, of whether its sentence can lead to anything but a plain word.
MAY_FOLLOW = (
    rf"(?=[ ]{_GOES_ON})(?=[^\n]{{0,110}}?(?:[ ](?:is|was|are|be|to|now)\b|[:>])(?![ ][a-z]{{1,15}}+[ ,.][^/]))"
)
_REST_OF_SENTENCE = rf"(?:(?![.;!?] |{NEWLINE}).){{1,110}}+"
_CLAUSE = lazy(
    rf"(?:{ANY_QUOTE}|\*\*)?(?:'s|(?:{MAY_FOLLOW}|(?= (?:\(|[-=]>|- ))){_REST_OF_SENTENCE}"
    rf"|:(?=(?:\*\*)? ?(?:{NEWLINE}|\S{{1,66}} ?[/:]))|\n(?=\n|```))"
)
# What leads to the value, with any blank lines and the opening of a code fence.
_LEAD = lazy(
    rf"(?:(?: (?:is|was|are|be|to|now)\b|'s):?|:| ->| =>| -|(?=\n[\n`]))(?:\*\*)?(?=\s|\\+n)"
    rf"(?P<lines>[ \t]{{0,40}}+(?:```[a-z]{{0,12}})?{NEWLINE}){{0,4}}+[ \t]{{0,40}}+(?:\*\*)?"
)
_LONGEST_LEAD = 200
_USER = lazy(r"`?[\w.@-]{1,64}+`?(?:(?P<spaced> / )|[/:])")
_CODE = lazy(r"[\w.]{1,80}+(?:[(\[<]|=[^\s=]|:(?:\s|:))")


def secrets_of(text: str, name: Name, end: int) -> list[Span]:
    """The secret that the sentence gives to a name which ends at `end`."""
    clause = _CLAUSE.match(text, end) if name.level >= Secrecy.LIKELY else None
    if not clause:
        return []
    position = end
    while (lead := _LEAD.search(text, position, clause.end() + _LONGEST_LEAD)) and lead.start() < clause.end():
        position = lead.start() + 1
        if spans := _after_user(text, lead.end(), name):
            return spans
        is_assignment = clause[0].endswith(":") and " " not in clause[0] and not lead["lines"]  # `layouts` judges it
        if not is_assignment and (spans := _value(text, lead.end(), name)):
            return spans
    return []


def _after_user(text: str, start: int, name: Name) -> list[Span]:
    """A user's name may stand before the password, as in `admin / ...`."""
    user = _USER.match(text, start)
    if user and (user["spaced"] or name.text.lower().startswith("cred")):
        return _value(text, user.end(), name._replace(level=Secrecy.PHRASE))
    return []


def _value(text: str, start: int, name: Name) -> list[Span]:
    spans = secrets_at(text, start, name.by_look_alone(), " ")
    if not spans:
        return []
    value = text[slice(*spans[0])][: shapes.JUDGED_CHARS]
    if (
        (code := _CODE.match(text, start))
        and (shapes.has_word(code[0]) or "_" in code[0])
        and not shapes.looks_random(code[0])
    ):
        return []
    is_key = shapes.is_identifying(value) and len(value) in (32, 36) and name.may_name_an_id
    return spans if is_key or shapes.looks_like_passphrase(value) or nameless.is_secret(value) else []
