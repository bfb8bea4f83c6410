"""Passwords that are known by their place in an address."""

import re
from collections.abc import Iterator

from agent_history_core.extract.redact.scanning import Span, line_before
from agent_history_core.system.secrets import MARK, shapes

_USER = rf"""(?:{re.escape(MARK)}|[^\s:/?#"'<>\[]){{0,200}}+"""
# The password ends at the first `@` that a host follows. It may hold any other character, another `@` too.
_HOST = r"""(?=@(?:[\w.${}%-]++|\[[\da-f:]++\]|<[\w-]++>|(?=/))(?![^\s/?"',]{0,99}@))"""
_URL_PASSWORD = re.compile(rf"""://{_USER}:((?:(?!://|["'],)[^\s"])+?){_HOST}""")
_URL_TOKEN = re.compile(r"://([\w.~-]{20,}+)(?::|:x-oauth-basic)?@")
_PORT = re.compile(r"(?:\d{1,5}|\$\{?\w+\}?|\{\w+\})(?:[/?#,;)\\]|$)")
_GO_PASSWORD = re.compile(r"""(?<![^\s"'=`])\w{1,64}:([^\s"]{1,2000})@(?:tcp|unix)\(""")  # Go's driver for MySQL
_PGPASS = re.compile(r""":(?:[56]43\d|\*):[\w*-]{1,64}+:[\w*.@-]{1,64}+:([^\s"']{1,2000}+)(?=$|["'])""", re.MULTILINE)
_PGPASS_HOST = re.compile(r"""(?:\A|[\s"'→])[\w.*+-]++\Z""")


def find(text: str) -> Iterator[Span]:
    candidates = [found for found in _PGPASS.finditer(text) if _is_line_of_pgpass(text, found.start())]
    if "@" in text:
        candidates += [found for found in _URL_PASSWORD.finditer(text) if not _is_port(found[1])]
        candidates += [found for found in _URL_TOKEN.finditer(text) if shapes.looks_generated(found[1])]
        if "@tcp(" in text or "@unix(" in text:
            candidates += _GO_PASSWORD.finditer(text)
    return (found.span(1) for found in candidates if not _is_placeholder(found[1][: shapes.JUDGED_CHARS]))


def _is_line_of_pgpass(text: str, port: int) -> bool:
    """A resource's name in AWS has colons and stars too, and so has what `grep -n` prints."""
    host = _PGPASS_HOST.search(line_before(text, port))
    return bool(host and not re.search(r"\barn$|\.(?:py|js|ts|go|rs|c|h|md|txt|log|json|ya?ml)$", host[0]))


def _is_port(password: str) -> bool:
    """As in `http://localhost:3000/?to=a@b`."""
    if not _PORT.match(password) or password.isdigit() or password.endswith("}"):
        return False
    return "=" in password or password.endswith("/") or not shapes.looks_random(password)


def _is_placeholder(password: str) -> bool:
    return not password.startswith(MARK) and shapes.is_placeholder(password)
