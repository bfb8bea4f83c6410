"""Error lines that give no reason."""

import re

_ONLY_SAYS_IT_FAILED = re.compile(r"(?:command|task|process|script) (?:failed|exited)|^exit (?:code|status)", re.I)


def only_says_it_failed(line: str) -> bool:
    return bool(_ONLY_SAYS_IT_FAILED.search(line))
