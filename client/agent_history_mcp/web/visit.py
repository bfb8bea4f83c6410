"""What a view is given, and what it returns."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from agent_history_core.errors import UsageError
from agent_history_core.queries.common.style import clip
from agent_history_core.queries.common.types import Filtered, IndexState
from agent_history_mcp.cli.reader import Reader, SomeAnswer

_MOST_DIGITS = 9


class Page(NamedTuple):
    """A template's name, and its values."""

    template: str
    values: dict[str, Any]


class Visit:
    """One request: its parameters, and what the operations that it asked had to say about their answers."""

    def __init__(self, reader: Reader, parameters: Mapping[str, str], is_part: bool) -> None:
        self._reader = reader
        self.parameters = {name: value for name, value in parameters.items() if name != "token" and value.strip()}
        self.is_part = is_part  # a page's script asks for it, to put it into that page
        self.is_sample = reader.is_sample
        self.notes: list[str] = []
        self.index = IndexState()

    def text(self, name: str) -> str:
        return self.parameters.get(name, "")

    def number(self, name: str, default: int = 0) -> int:
        given = self.text(name).strip()
        if given and not (given.isdecimal() and len(given) <= _MOST_DIGITS):
            raise UsageError(f"{name} must be a whole number, not {clip(given, 40)!r}")
        return int(given) if given else default

    @property
    def filters(self) -> dict[str, str]:
        return {name: self.parameters[name] for name in Filtered.__struct_fields__ if name in self.parameters}

    def ask(self, result: type[SomeAnswer], **arguments: Any) -> SomeAnswer:
        answer = self._reader.ask(result, **arguments)
        self.index = answer.index
        self.notes = list(dict.fromkeys([*self.notes, *answer.notes]))
        return answer
