"""Finding rewinds. Each record names its parent, so a prompt that replaces another hangs from the same place.

Only that counts. Parallel calls, retries and resumed sessions also branch, but never with two prompts from one place.
"""

from msgspec import Struct

from agent_history_core.sources.claude.memory import REMEMBERED, remember
from agent_history_core.sources.claude.records import Record
from agent_history_core.sources.events import digest
from agent_history_core.sources.values import string

NOWHERE = 0  # the place of a prompt that cannot be rewound to, such as one that was handed over inside a turn
_ROOT = 1
_MOST_ASIDES = 64


class _Turn(Struct, array_like=True):
    parent: int  # the key of its prompt's parent
    place: int  # of the last record before its prompt that is no aside
    time: int


class Tree(Struct):
    """Where the latest turns that still stand branched off.

    An *aside* is a record that adds nothing to the conversation, such as a hook's. A prompt may follow any number.
    """

    turns: list[_Turn] = []
    asides: dict[int, int] = {}  # the place of each of the latest, by its key
    last: str = ""  # the latest record's id
    is_linked: bool = False  # some record has named a parent

    def place(self, record: Record) -> int:
        """Where a record hangs in the conversation."""
        if record.parent_uuid is None:
            return _ROOT
        parent = _parent(record)
        if parent in self.asides:
            return self.asides[parent]
        if record.parent_uuid == self.last:
            return parent
        return next((turn.place for turn in self.turns if turn.parent == parent), parent)

    def pass_by(self, record: Record, is_aside: bool) -> None:
        """Take each record of the conversation, after its events."""
        parent, own = string(record.parent_uuid), string(record.uuid)
        # Early versions hung every built-in command from the first one's caveat.
        is_astray = record.type == "user" and not record.is_meta and parent != self.last
        if is_aside and parent and own and not is_astray:
            remember(self.asides, digest(own), self.place(record), _MOST_ASIDES)
        self.is_linked = self.is_linked or bool(parent)
        self.last = own[:100]

    def begin_turn(self, record: Record | None, time: int, entered: int = 0) -> int:
        """Note a prompt, and return how many turns it takes back. It takes none that began after it was `entered`."""
        parent, place = (_parent(record), self.place(record)) if record else (NOWHERE, NOWHERE)
        replaced = 0
        if place != NOWHERE and self.is_linked:
            first = next((number for number, turn in enumerate(self.turns) if turn.place == place), None)
            if first is not None and not 0 < entered < self.turns[-1].time:
                replaced = len(self.turns) - first
                del self.turns[first:]
        self.turns.append(_Turn(parent, place, time))
        del self.turns[:-REMEMBERED]
        return replaced

    def is_a_prompt_again(self, record: Record, time: int) -> bool:
        """Whether a record has both the time and the place of an earlier prompt."""
        place = self.place(record)
        return place != NOWHERE and any((turn.time, turn.place) == (time, place) for turn in self.turns)


def _parent(record: Record) -> int:
    return digest(record.parent_uuid) if string(record.parent_uuid) else NOWHERE
