"""Passwords that are known by their place in an address."""

import re

from agent_history_core.extract.redact import margins
from agent_history_core.extract.redact.scanning import Span, line_before
from agent_history_core.system.secrets import MARK, shapes
from agent_history_core.system.secrets.patterns import lazy

_USER = rf"""(?:{re.escape(MARK)}|[^\s:/?#"'<>\[]){{0,200}}+"""
# The password ends at the first `@` that a host follows. It may hold any other character, another `@` too.
_HOST = r"""(?=@(?:[\w.${}%-]++|\[[\da-f:]++\]|<[\w-]++>|(?=/))(?![^\s/?"',]{0,99}@))"""
# A path may hold an `@` as well. So after a slash, a later one counts only if this host may be a part of a password.
_SURE_HOST = r"(?:localhost|[\d.]{7,15}|[a-z\d.-]{1,99}\.[a-z]{2,12}|[a-z\d.-]{1,99}:\d{2,5}|\$\{\w++\})[/?,]"
_NO_LATER_HOST = rf"""(?!@(?!{_SURE_HOST})(?:(?!://|[?&][a-z_]{{2,30}}=)[^\s"']){{0,99}}@[\w$\[])"""
_URL_PASSWORD = lazy(rf"""://{_USER}:((?:(?!://|["'],)[^\s"])+?){_HOST}{_NO_LATER_HOST}""")
_URL_TOKEN = lazy(r"://([\w.~-]{20,}+)(?::|:x-oauth-basic)?@")
_PORT = lazy(r"(?:\d{1,5}|\$\{?\w+\}?|\{\w+\})(?:[/?#,;)\\]|$)")
_GO_PASSWORD = lazy(r"""(?<![^\s"'=`])\w{1,64}:([^\s"]{1,2000})@(?:tcp|unix)\(""")  # Go's driver for MySQL
_PGPASS = lazy(r""":(?:[56]43\d|\*):[\w*-]{1,64}+:[\w*.@-]{1,64}+:([^\s"']{1,2000}+)(?=$|["'])""", re.MULTILINE)
_PGPASS_HOST = lazy(r"""(?:\A|[\s"'→])[\w.*+-]++\Z""")


def find(text: str) -> list[Span]:
    if ":" not in text:
        return []
    candidates = [found for found in _PGPASS.finditer(text) if _is_line_of_pgpass(text, found.start())]
    if "@" in text:
        if (first := text.find("://")) >= 0:
            candidates += [found for found in _URL_PASSWORD.finditer(text, first) if not _is_port(found[1])]
            candidates += [found for found in _URL_TOKEN.finditer(text, first) if shapes.looks_generated(found[1])]
        if "@tcp(" in text or "@unix(" in text:
            candidates += _GO_PASSWORD.finditer(text)
    return [found.span(1) for found in candidates if not _is_placeholder(found[1][: shapes.JUDGED_CHARS])]


def _is_line_of_pgpass(text: str, port: int) -> bool:
    """A resource's name in AWS has colons and stars too, and so has what `grep -n` prints."""
    host = _PGPASS_HOST.search(margins.after_margin(text, port) or line_before(text, port))
    return bool(host and not re.search(r"\barn$|\.(?:py|js|ts|go|rs|c|h|md|txt|log|json|ya?ml)$", host[0]))


def _is_port(password: str) -> bool:
    """As in `http://localhost:3000/?to=a@b`."""
    if not _PORT.match(password) or password.isdigit() or password.endswith("}"):
        return False
    return "=" in password or password.endswith("/") or not shapes.looks_random(password)


def _is_placeholder(password: str) -> bool:
    return not password.startswith(MARK) and shapes.is_placeholder(password)
