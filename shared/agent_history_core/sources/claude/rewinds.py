"""Finding rewinds. Each record names its parent, so a prompt that replaces another hangs from the same place.

Only that counts. Parallel calls, retries and resumed sessions also branch, but never with two prompts from one place.
A prompt that hangs from a withdrawn turn returns to that branch. The turns on the path to the latest prompt stand.
"""

from functools import lru_cache

from msgspec import Struct

from agent_history_core.sources.claude.records import Record
from agent_history_core.sources.events import Rewind, digest
from agent_history_core.sources.memory import REMEMBERED, remember
from agent_history_core.sources.values import string

NOWHERE = 0  # the place of a prompt that cannot be rewound to, such as one that was handed over inside a turn
_ROOT = 1
_MOST_ASIDES = 64
_key = lru_cache(maxsize=16)(digest)  # of a record's id, which the next record names as its parent


class _Turn(Struct, array_like=True):
    parent: int  # the key of its prompt's parent
    place: int  # of the last record before its prompt that is no aside
    time: int
    number: int
    follows: int  # the number of the turn before it on its branch
    end: int  # the key of its last record that is no aside
    last_aside: int = NOWHERE  # the key of the last one after that
    stands: bool = True


class Tree(Struct):
    """Where the latest turns branched off.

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
        for turn in self.turns:
            if parent == turn.parent:
                return turn.place
            if parent == turn.last_aside != NOWHERE:
                return turn.end
        return parent

    def pass_by(self, record: Record, is_aside: bool) -> None:
        """Take each record of the conversation, after its events."""
        parent, own = string(record.parent_uuid), string(record.uuid)
        # Early versions hung every built-in command from the first one's caveat.
        is_astray = record.type == "user" and not record.is_meta and parent != self.last
        place = self.place(record)
        turn = self._ending_at(place)
        if is_aside and parent and own and not is_astray:
            remember(self.asides, _key(own), place, _MOST_ASIDES)
            if turn:
                turn.last_aside = _key(own)
        elif own and self.turns:
            turn = turn or self.turns[-1]
            turn.end, turn.last_aside = _key(own), NOWHERE
        self.is_linked = self.is_linked or bool(parent)
        self.last = own[:100]

    def begin_turn(self, record: Record | None, time: int, entered: int = 0) -> Rewind | None:
        """Note a prompt, and return its rewind, if any. No turn that began after it was `entered` is taken back."""
        parent, place = (_parent(record), self.place(record)) if record else (NOWHERE, NOWHERE)
        latest = follows = self.turns[-1].number if self.turns else 0
        if latest and place != NOWHERE and self.is_linked and not 0 < entered < self.turns[-1].time:
            follows = self._turn_before(place)
        rewind = self._go_on_from(follows) if follows != latest else None
        self.turns.append(_Turn(parent, place, time, latest + 1, follows, end=place))
        del self.turns[:-REMEMBERED]
        return rewind

    def _ending_at(self, place: int) -> _Turn | None:
        """The latest turn or a withdrawn one, if its records end there."""
        if place == NOWHERE or not self.turns:
            return None
        if self.turns[-1].end == place:
            return self.turns[-1]
        return next((turn for turn in self.turns if turn.end == place and not turn.stands), None)

    def _turn_before(self, place: int) -> int:
        """The number of the turn that a prompt in this place follows."""
        if siblings := [turn for turn in self.turns if turn.place == place]:
            return next((turn for turn in siblings if turn.stands), siblings[-1]).follows
        return (self._ending_at(place) or self.turns[-1]).number

    def _go_on_from(self, number: int) -> Rewind:
        """Let only the turns on the path to this one stand."""
        withdrawn, restored = 0, []
        for back, turn in enumerate(reversed(self.turns)):
            is_on_the_path = turn.number == number
            if is_on_the_path:
                number = turn.follows
            withdrawn += turn.stands and not is_on_the_path
            if is_on_the_path and not turn.stands:
                restored.append(back)
            turn.stands = is_on_the_path
        return Rewind(withdrawn, tuple(restored))

    def is_a_prompt_again(self, record: Record, time: int) -> bool:
        """Whether a record has both the time and the place of an earlier prompt."""
        place = self.place(record)
        return place != NOWHERE and any((turn.time, turn.place) == (time, place) for turn in self.turns)


def _parent(record: Record) -> int:
    return _key(record.parent_uuid) if string(record.parent_uuid) else NOWHERE
