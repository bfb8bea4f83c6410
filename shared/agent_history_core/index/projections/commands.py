"""The steps of command lines that did something, and did not only look around."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from agent_history_core.extract import failures, shell
from agent_history_core.index.projections.base import TableProjection
from agent_history_core.index.projections.content import Analysed, BlockContent
from agent_history_core.index.selection import AMONG, as_list
from agent_history_core.sources.events import is_written_command

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot

STEPS_PER_COMMAND = 16  # a step's position is its message's times this, plus its place in the command line
WORD_SEPARATOR = "\x1f"
CUT_MARK = "\n"  # ends a word that is not kept whole: one that is too long, or has several lines
PIPED_INPUT = "<input> |"  # stands for the command whose output a step reads
_FURTHER_WORDS = "<further arguments>"
_MOST_WORDS = 40
_WORD_CHARS = 240
_CUT_WORD_CHARS = 40


class StepRow(NamedTuple):
    """One step, and where it stands."""

    block: int
    name: str
    command: str  # its words, parted by WORD_SEPARATOR


class Commands(TableProjection):
    """Owns `steps`."""

    name = "commands"
    version = 3
    tables = ("steps",)
    schema = """
CREATE TABLE steps (
    block INT, position INT, name TEXT NOT NULL, command TEXT NOT NULL, error TEXT NOT NULL,
    PRIMARY KEY (block, position)
) WITHOUT ROWID;
"""

    @staticmethod
    def derive(block: BlockContent) -> list[tuple[int, str, str, str]]:
        return [row for found in block.messages if is_written_command(found.message) for row in _steps(found)]


PROJECTION = Commands


def _steps(found: Analysed) -> Iterator[tuple[int, str, str, str]]:
    run = found.message
    never_ran = run.failed and run.exit_code is None and not found.errors
    if never_ran:
        return
    working = [step for step in shell.steps(run.text) if not step.looks][:STEPS_PER_COMMAND]
    error = failures.signature(found.errors[0]) if found.errors and len(working) == 1 else ""
    for number, step in enumerate(working):
        command = WORD_SEPARATOR.join(kept_words(step))
        yield found.position * STEPS_PER_COMMAND + number, shell.without_target(step.name), command, error


def kept_words(step: shell.Step) -> Iterator[str]:
    """As they were typed. Whatever is left out is marked."""
    if step.piped:
        yield PIPED_INPUT
    words = step.in_full
    for word in words[:_MOST_WORDS]:
        yield word if len(word) <= _WORD_CHARS and "\n" not in word else word[:_CUT_WORD_CHARS] + CUT_MARK
    if len(words) > _MOST_WORDS:
        yield _FURTHER_WORDS


def working_positions(snapshot: "Snapshot", block: int) -> list[int]:
    """The places of a block's commands that did something."""
    query = f"SELECT DISTINCT position / {STEPS_PER_COMMAND} FROM steps WHERE block = ? ORDER BY 1"
    return [position for (position,) in snapshot.db.execute(query, (block,))]


def in_blocks(snapshot: "Snapshot", blocks: Iterable[int]) -> Iterator[StepRow]:
    query = f"SELECT block, name, command FROM steps WHERE block {AMONG}"
    return map(StepRow._make, snapshot.db.execute(query, (as_list(blocks),)))
