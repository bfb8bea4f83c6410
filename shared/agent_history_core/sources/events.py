"""What every source turns its transcript lines into."""

from enum import IntEnum
from hashlib import blake2b

from msgspec import Struct


class Kind(IntEnum):
    """The values are stored in the index and the archive: add to them, never renumber."""

    PROMPT = 1  # starts a turn: the person's words, or in a subagent run its task
    ANSWER = 2
    THOUGHT = 3
    NOTE = 4  # a plan, a compaction summary, a subagent's task or report
    COMMAND = 5
    EDIT = 6
    TOOL = 7
    REMARK = 8  # the person's words inside a turn, such as the reason for refusing a call
    LOOKUP = 9  # a call to this product: kept to recognise the asking turn, never indexed
    BLANK = 10  # the place of a forgotten message


class Message(Struct, array_like=True, omit_defaults=True, gc=False):
    """One thing said or done. Stored as an array: add fields at the end only."""

    kind: Kind
    text: str  # the words, command line, diff or tool input
    time: int = 0  # milliseconds since the epoch
    call: str = ""
    name: str = ""  # the tool's name, or an edit's action: add, update, delete
    path: str = ""
    output: str = ""
    exit_code: int | None = None
    failed: bool = False
    settled: bool = False  # its final result has arrived


class Outcome(Struct, gc=False):
    """The result of an earlier call."""

    call: str
    output: str = ""
    exit_code: int | None = None
    failed: bool = False
    final: bool = True
    replace: bool = False  # the output is complete, not a further piece
    action: str = ""


Event = Message | Outcome


class Facts(Struct):
    """What a transcript says about itself. Stored in the archive."""

    session: str = ""
    agent: str = ""  # set in a subagent's file, where `session` is the parent
    cwd: str = ""
    branch: str = ""
    forked_from: str = ""
    custom_title: str = ""
    auto_title: str = ""
    fallback_title: str = ""  # used when no prompt gives one, such as a bare slash command
    born: int = 0  # when this file began: later in a fork than in its parent
    time: int = 0  # the latest record's time
    unknown: int = 0
    damaged: int = 0
    oversized: int = 0


def digest(text: str) -> int:
    """A stable signed 64-bit key."""
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=8).digest(), signed=True)
