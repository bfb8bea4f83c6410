"""How a draft shows what comes from a transcript: as code or as a quotation."""

import re
from collections.abc import Iterable

from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.style import code

_QUOTED_CHARS = 480


def as_code(text: str) -> str:
    return code(re.sub(r"[\r\n]+", " ", text))


def all_as_code(texts: Iterable[str], between: str = " and ") -> str:
    return between.join(map(as_code, texts))


def as_quotation(text: str) -> str:
    return f'"{one_line(text, _QUOTED_CHARS)}"'


def as_block(text: str) -> list[str]:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return [f"{fence}text", *text.splitlines(), fence]
