"""Patterns that are compiled on first use. Most runs redact nothing, and compiling them all would slow each start."""

import re
import sys
from typing import Any, cast

# An escape, a set of characters, or the end of a group that is repeated possessively, which is captured.
_PIECES = r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(\))(?=(?:[*+?]|\{[\d,]+\})\+)"


def mended(pattern: str) -> str:
    """Before Python 3.11.5, `(...)*+` goes on from where its last, failed round stopped (CPython's gh-106052).

    A last alternative that never matches takes it back to the start of that round.
    """
    return re.sub(_PIECES, lambda piece: "|(?!))" if piece[1] else piece[0], pattern)


def compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but alike in every Python. Debian 12 has 3.11.2."""
    return re.compile(mended(pattern) if sys.version_info < (3, 11, 5) else pattern, flags)


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """Each method is looked up once, and then kept."""
        method = getattr(compiled(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _Lazy(pattern, flags))
