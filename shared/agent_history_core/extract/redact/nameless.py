"""Secrets that stand alone on a line, with nothing to go by but their look."""

import re

from agent_history_core.system.secrets import MARK, shapes
from agent_history_core.system.secrets.patterns import lazy
from agent_history_core.system.secrets.verdicts import SCHEME

_ORDINARY = lazy(
    r"""[0-9a-f]{7,12}|[0-9a-f]{40}|.*[0-9a-f]{8}-[0-9a-f]{4}-.*  # a commit or a UUID
      | [\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]+|@?[a-z][\w./-]*@[\d^~][\d.]*\.[\dx]+  # a mail address, a package
      | --?[a-z][a-z-]*\d?|\#[0-9A-Fa-f]{6,8}  # a flag, a colour
      | `.*|\*\*[/A-Za-z].*[*:}]  # Markdown, or a pattern of files
      | (?:toolu|call|msg|req|resp|ses|prt)_\w+  # the ids that agents give their own records
    """,
    re.VERBOSE,
)
_PATTERN = lazy(r"\\[bdswS.(]|\.[*+]|\*\*/|\*\.[a-z{]|[a-z]{3}\|\w{3}")  # of a search


def is_secret(line: str) -> bool:
    scheme = SCHEME.match(line)
    value = line[scheme.end() :] if scheme else line
    judged = value[: shapes.JUDGED_CHARS]
    if MARK in value or " " in value or _ORDINARY.fullmatch(judged) or shapes.is_placeholder(judged):
        return False
    if not shapes.looks_like_password(judged):
        return False
    if shapes.looks_random(judged):
        return not (_PATTERN.search(judged) and re.search(r"[a-z]{4}", judged)) and not _is_separated_name(judged)
    return not _PATTERN.search(judged) and not _is_identifier(judged)


def _is_separated_name(value: str) -> bool:
    """Such as a relative path or a model's name, of which most parts are short or are words."""
    parts = re.split(r"[-_./:=]", value)
    is_plain = all(part.isalnum() and not shapes.looks_random(part) for part in parts if part)
    return len(parts) > 1 and is_plain and not re.search(r"\d[A-Z]|[A-Z]\d[a-z]|[a-z][A-Z]\b", value)


def _is_identifier(value: str) -> bool:
    """Such as `base64url` and `Utf8Decoder`. People end a password with a number, as in `sunshine42`."""
    ends_in_number = re.search(r"(?<!\d)(?!(?:16|32|64|128|256|512)$)\d{2,}$", value)
    return bool(re.fullmatch(r"[A-Za-z0-9]+", value)) and not ends_in_number and len(re.findall(r"\d+", value)) < 2
