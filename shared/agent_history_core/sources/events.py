"""What every source turns its transcript lines into."""

from enum import IntEnum, StrEnum
from hashlib import blake2b

from msgspec import Struct

REFUSED_COMMAND = "refused command"  # the name of a `TOOL` that is a command line which never ran
# The name of a `COMMAND` that nobody wrote: the git command that stands for a commit which the agent's program made or
# took back by itself. Its output is the program's notice.
IMPLIED_COMMAND = "implied command"
NOTICE = "notice"  # the name of a `NOTE` with a program's news. In older archives, one may open a turn
COMPACTION_SUMMARY = "compaction summary"  # the name of a `NOTE` that replaced the conversation in the model's context
_EMPTY_DIGEST = blake2b(digest_size=8)  # a copy is quicker to make than a new one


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


class StepState(StrEnum):
    """How far a step of a plan has come. The values are stored."""

    PENDING = "pending"
    IN_PROGRESS = "in_progress"
    COMPLETED = "completed"
    CANCELLED = "cancelled"


class PlanStep(Struct, array_like=True, omit_defaults=True, gc=False):
    """An item of a to-do list. In a change to one, what is empty stays as it was."""

    text: str
    state: StepState | None = None
    key: str = ""  # the agent's id for it, by which a later change names it


class Plan(Struct, array_like=True, omit_defaults=True, gc=False):
    """What a message says of the plan: a whole to-do list, a change to some of its steps, or a proposal in prose."""

    steps: list[PlanStep] = []
    is_change: bool = False
    proposal: str = ""


class Message(Struct, array_like=True, omit_defaults=True, gc=False):
    """One thing said or done. Stored as an array: add fields at the end only.

    The fields after `settled` are its *marks*, which older archives lack. A message with no words and no call is not
    kept: its compaction or its plan goes to the message before it. So marks change no hash and no turn.
    """

    kind: Kind
    text: str  # the words, command line, diff or tool input
    time: int = 0  # milliseconds since the epoch
    call: str = ""
    name: str = ""  # the tool's name, or an edit's action: add, update, delete
    path: str = ""
    output: str = ""
    exit_code: int | None = None
    failed: bool = False
    settled: bool = False  # its final result has arrived. Of words or a notice: their reply was applied, and has ended
    folder: str = ""  # where a command was told to run, if that is not the session's folder
    unsandboxed: bool = False  # a command that ran outside the agent's sandbox
    compacted: bool = False  # the model's context was compacted: after this message, or into it
    plan: Plan | None = None
    switches: tuple[str, ...] = ()  # the git branches that were checked out at this point, in their order
    reported: int = 0  # when a background command's output came, if that was in a later turn


class Outcome(Struct, gc=False):
    """The result of an earlier call."""

    call: str
    output: str = ""
    exit_code: int | None = None
    failed: bool = False
    final: bool = True
    replace: bool = False  # the output is complete, not a further piece
    action: str = ""
    refused: bool = False  # the person, a hook or a policy stopped the call before it ran
    step_key: str = ""  # the id that the agent gave the step which the call added to its plan
    poll: str = ""  # the later call that fetched this result, and that keeps it if the first is too far back
    late: bool = False  # the call went on in the background, so this counts although it has a result


class Rewind(Struct, gc=False):
    """The person took back the latest turns that still stood, and went on from an earlier place."""

    turns: int
    restored: tuple[int, ...] = ()  # withdrawn turns that lead to that place, by how many turns began after each


Event = Message | Outcome | Rewind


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
    branch_is_current: bool = False  # the source keeps `branch` up to date. Otherwise it follows from the commands
    folder: str = ""  # where it works now, once that is outside `cwd`
    later_folders: tuple[str, ...] = ()  # each folder besides `cwd` that it has worked in
    machine_run: bool = False  # a program began and led it, and no person
    imported_from: str = ""  # the id of another agent's session, of which it began as a copy
    withdrawn: tuple[int, ...] = ()  # its turns that were taken back, by their place in the transcript
    rewound_to: int = 0  # it replaces the turns of the session's earlier transcripts that began at this time or later
    is_stand_in: bool = False  # it records little, and is read only until the agent has a fuller record of the session

    def work_in(self, folder: str) -> None:
        """Note the folder in which the agent works now. The first one is the session's own."""
        self.cwd = self.cwd or folder
        if not folder or folder == self.folder:
            return
        is_at_home = folder == self.cwd or folder.startswith((self.cwd + "/", self.cwd + "\\"))
        self.folder = "" if is_at_home else folder
        self.visit(folder)

    def visit(self, folder: str) -> None:
        """Note a folder in which something was run."""
        if folder and folder != self.cwd and folder not in self.later_folders:
            self.later_folders += (folder,)


def begins_turn(message: Message) -> bool:
    return message.kind is Kind.PROMPT


def is_written_command(message: Message) -> bool:
    """Whether it is a command line that the transcript itself has."""
    return message.kind is Kind.COMMAND and message.name != IMPLIED_COMMAND


def compaction(summary: str = "") -> Message:
    """The model's context was compacted here. Not every agent leaves a summary that can be read."""
    return Message(Kind.NOTE, summary, name=COMPACTION_SUMMARY, compacted=True)


def digest(text: str) -> int:
    """A stable signed 64-bit key."""
    state = _EMPTY_DIGEST.copy()
    state.update(text.encode("utf-8", "replace"))
    return int.from_bytes(state.digest(), signed=True)
