"""Best-effort removal of secrets. docs/redaction.md says what is found.

Each module finds the places of one kind of secret. A search begins with a literal, which the regex engine finds at
memory speed, and reads a bounded stretch around it unless that proves to be a secret. So the work is linear.
"""

from collections.abc import Iterable

from agent_history_core.extract.redact import addresses, commands, named, nameless, private_keys, tables, tokens
from agent_history_core.extract.redact.scanning import Span, ascii_lower
from agent_history_core.system.secrets import KEY_MARK, MARK

__all__ = ["MARK", "ascii_lower", "redact", "redact_nameless"]

_SHORTEST = 8
_MOST_ROUNDS = 8


def redact(text: str) -> str:
    """Replace each secret with a mark, and leave the text around it. Doing so again changes nothing."""
    if len(text) < _SHORTEST:
        return text
    for _ in range(_MOST_ROUNDS):  # a mark can show more, such as the rest of a value that began with a token
        before, text = text, _redacted_once(text)
        if text == before:
            break
    return text


def redact_nameless(text: str) -> str:
    """For a tool's arguments that were stored without their names: replace each line that looks like a secret."""
    return "\n".join(MARK if nameless.is_secret(line) else line for line in text.split("\n"))


def _redacted_once(text: str) -> str:
    ascii_text = text.encode("ascii", "replace")
    if keys := private_keys.find(text, ascii_text):
        text = _replaced(text, keys, KEY_MARK)
        ascii_text = text.encode("ascii", "replace")
    spans = [
        *tokens.find(text, ascii_text),
        *addresses.find(text),
        *commands.find(text),
        *named.find(text, ascii_text.lower().decode()),
        *tables.find(text),
    ]
    return _replaced(text, spans, MARK) if spans else text


def _replaced(text: str, spans: Iterable[Span], mark: str) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:  # one that touches the last shares its mark
            pieces += [text[position:start], mark]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
