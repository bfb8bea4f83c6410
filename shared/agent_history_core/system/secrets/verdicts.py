"""Whether a value that is given to a name is a secret."""

import re

from agent_history_core.system.secrets import MARK, shapes
from agent_history_core.system.secrets.names import Secrecy, mentions_secret
from agent_history_core.system.secrets.patterns import lazy

# What stands before the secret in an `Authorization` header.
SCHEME = lazy(r"(?:bearer|basic|token|digest|negotiate|ntlm|api-?key|key|bot|oauth|ssws|splunk) +(?=\S)", re.I)
_SHORTEST = {Secrecy.FAINT: 16, Secrecy.LIKELY: 8, Secrecy.PHRASE: 8, Secrecy.KEY: 8, Secrecy.PASSWORD: 4}
_VARIABLE = lazy(r"[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++")
_SENTENCE = lazy(r"\S+ \S+ .*[.?:]|.*: ?")
_JOINED_WORDS = lazy(r"(?=.*[A-Za-z])[\w-]{12,}")
_COOKIE_VALUE = lazy(r"(?:^|[;,] ?)[\w.-]++=([^\s;]++)")


def is_secret(name: str, level: Secrecy, value: str) -> bool:
    """Judge a value that is known to be data and no code, such as a string."""
    value = value[: shapes.JUDGED_CHARS]
    if not level or value == MARK:
        return False
    if value.startswith(MARK):  # what an earlier redaction left of one
        return True
    if len(value) < _SHORTEST[level] or shapes.is_placeholder(value) or shapes.is_location(value):
        return False
    if shapes.is_notation(value):
        return False
    if "cookie" in name.lower() and (cookies := _COOKIE_VALUE.findall(value)):
        return any(cookie.startswith(MARK) or shapes.looks_like_password(cookie) for cookie in cookies)
    if level is Secrecy.FAINT:
        may_be_hash = len(name) > len("key") and name.lower().endswith("key")
        return shapes.looks_generated(value) and (may_be_hash or not shapes.is_identifying(value))
    if level is Secrecy.PHRASE and shapes.looks_like_passphrase(value):
        return not mentions_secret(value)
    if level <= Secrecy.PHRASE:
        return shapes.looks_like_password(value) or _is_token_of_words(name.lower(), value)
    if level is Secrecy.KEY and len(value.split()) > 1:
        return False
    return not _only_names_one(name, value)


def _is_token_of_words(name: str, value: str) -> bool:
    """Such as `my-shared-phrase-2`, which a person made up."""
    if not _JOINED_WORDS.fullmatch(value) or _VARIABLE.fullmatch(value):
        return False
    if any(map(str.isdigit, value)):
        return name.endswith(("token", "bearer", "authorization"))
    return name.endswith("token") and len(value) >= 16 and not value.lower().endswith("token")


def _only_names_one(name: str, value: str) -> bool:
    """A label, a sentence about a secret, or the name of the variable that holds it."""
    if shapes.looks_random(value):
        return False
    if " " in value:
        return (mentions_secret(value) and not value[-1].isdigit()) or bool(_SENTENCE.fullmatch(value))
    repeats_name = set(shapes.words(value)) <= set(shapes.words(name)) and value.isascii()
    return repeats_name or bool(_VARIABLE.fullmatch(value) and mentions_secret(value))


def start_of_secret(name: str, level: Secrecy, value: str) -> int | None:
    """Where the secret begins in a value that is data: after any scheme, such as `Bearer`. None if it is no secret."""
    if level and (scheme := SCHEME.match(value)) and level is not Secrecy.PASSWORD:
        return scheme.end() if is_secret(name, Secrecy.LIKELY, value[scheme.end() :]) else None
    return 0 if is_secret(name, level, value) else None
