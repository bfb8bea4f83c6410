"""What passes between the writer and a reader: a job that says where to go on, and the slices that it yields."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from agent_history_core.index.blocks import StoredBlock
from agent_history_core.index.policy import Omissions
from agent_history_core.index.projections import Derived
from agent_history_core.sources.events import Facts
from agent_history_core.sources.interface import Saved, Transcript


class Position(Struct, array_like=True):
    """Where the assembly of a transcript's blocks stands. It is stored with the source's cursor."""

    blocks: int = 0
    turn: int = 0
    turn_key: int = 0
    chars: int = 0  # in the last block
    branch: str = ""  # at the end of the last block


class Checkpoint(NamedTuple):
    """All that is needed to go on reading a transcript. It commits together with the blocks before it."""

    saved: Saved
    position: Position
    open_blocks: list[StoredBlock]


class EarlierReading(NamedTuple):
    """How far an earlier release came in a transcript."""

    revision: str
    cursor: bytes | None


class Job(Struct):
    """A transcript to read."""

    transcript: Transcript
    omissions: Omissions
    token: int = 0  # of the last slice that the index took from it
    checkpoint: Checkpoint | None = None  # none: read from the start
    earlier: EarlierReading | None = None


class Slice(Struct):
    """The next piece of a transcript, ready to be written. It applies only to an index that still stands at `after`."""

    after: int
    token: int = 0  # random, so that two processes that read at once never mix their slices
    starts_anew: bool = False  # its blocks replace all that the index has from the transcript
    only_reread: bool = False  # the transcript has lost nothing; an earlier release only read it otherwise
    last: bool = True
    revision: str = ""
    modified: float = 0
    cursor: bytes | None = None
    position: Position = msgspec.field(default_factory=Position)
    facts: Facts = msgspec.field(default_factory=Facts)
    blocks: list[tuple[StoredBlock, Derived | None]] = []  # nothing is derived for one that the index has already
    anchors: list[tuple[int, int]] = []
    captions: list[tuple[int, str]] = []
    bytes_read: int = 0
    omitted: bool = False  # the policy keeps it out
    error: str = ""
    not_ready: str = ""  # why it must be read later
