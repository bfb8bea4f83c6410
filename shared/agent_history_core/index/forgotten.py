"""The forgotten list, and recognising the messages of a forgotten session in the transcripts that copied them."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from agent_history_core.errors import StorageError
from agent_history_core.index.blocks import Block, StoredBlock, mask_of, split_hashes
from agent_history_core.locations import forgotten_path
from agent_history_core.sources.events import Message
from agent_history_core.system.files import write_private

VERSION = 1
_TELLING_CHARS = 20  # two sessions may well say the same thing that is shorter


class Forgotten(Struct, frozen=True):
    """One entry of the forgotten list. Besides the id it holds hashes, and no text."""

    source: str
    session_id: str
    traces: dict[int, bytes] = {}  # for each turn's key, the hashes of the messages that this session wrote
    anchors: tuple[int, ...] = ()  # records that a title in another file may name
    reading: tuple[int, ...] = ()  # the versions of the derivation and of the source that gave the traces
    time: int = 0  # of its last message when it was forgotten
    was_only_copy: bool = False  # some of it was left in no transcript


class _List(Struct):
    version: int
    sessions: tuple[Forgotten, ...] = ()


def load_forgotten(index: str) -> tuple[Forgotten, ...]:
    path = forgotten_path(index)
    try:
        with open(path, "rb") as file:
            stored = msgspec.json.decode(file.read(), type=_List)
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except (OSError, msgspec.DecodeError) as error:
        raise StorageError(f"cannot read {path} ({error}); restore it, or delete it to remember everything") from error
    if stored.version > VERSION:
        raise StorageError(f"{path} was written by a later release; upgrade agent-history-mcp")
    return stored.sessions


def save_forgotten(index: str, sessions: Iterable[Forgotten]) -> None:
    write_private(forgotten_path(index), msgspec.json.encode(_List(VERSION, tuple(sessions))))


def is_telling(message: Message) -> bool:
    """Whether another message with the same hash is a copy of it, and no coincidence."""
    return bool(message.call) or len(message.text) >= _TELLING_CHARS


class Traces:
    """The hashes of what forgotten sessions wrote.

    A later release may redact a message otherwise, or cut the turns elsewhere, and the text is not there to be hashed
    again. So the `outdated` entries are also matched loosely, but only in a transcript that is known to be a copy.
    """

    def __init__(self, entries: Iterable[Forgotten], outdated: Iterable[Forgotten]) -> None:
        self._by_turn, self._outdated_by_turn = _by_turn(entries), _by_turn(outdated)
        self._outdated = set().union(*self._outdated_by_turn.values())

    @property
    def turn_keys(self) -> Iterable[int]:
        return self._by_turn

    def __len__(self) -> int:
        return sum(map(len, self._by_turn.values()))

    def __contains__(self, turn_key: int) -> bool:
        return turn_key in self._by_turn

    def may_be_in(self, block: StoredBlock) -> bool:
        """A test that spares most blocks the unpacking."""
        return block.turn_key in self or not self._outdated.isdisjoint(split_hashes(block.message_hashes))

    def mask(self, block: Block, in_a_copy: bool) -> int:
        """The block's messages that a forgotten session wrote."""
        whole = (1 << len(block.messages)) - 1
        exact = mask_of(block.message_hashes, self._by_turn.get(block.turn_key, ()))
        if block.turn_key in self._outdated_by_turn:
            return whole if exact or in_a_copy else 0
        if not in_a_copy:
            return exact
        known = mask_of(block.message_hashes, self._outdated)
        calls = sum(1 << position for position, message in enumerate(block.messages) if message.call)
        telling = sum(1 << position for position, message in enumerate(block.messages) if is_telling(message))
        return whole if known == whole or known & calls else exact | known & telling


def _by_turn(entries: Iterable[Forgotten]) -> dict[int, set[bytes]]:
    found: dict[int, set[bytes]] = {}
    for entry in entries:
        for turn_key, message_hashes in entry.traces.items():
            found.setdefault(turn_key, set()).update(split_hashes(message_hashes))
    return found
