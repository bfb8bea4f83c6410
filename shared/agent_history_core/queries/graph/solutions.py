"""How a related session settled the subject, in its own closing words."""

from collections import Counter
from typing import NamedTuple

from agent_history_core.index.projections import edits
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.last_words import closing_answer
from agent_history_core.queries.graph.project_files import File
from agent_history_core.queries.graph.shares import Shares
from agent_history_core.queries.graph.substance import substance

_SOLUTION_CHARS, _FOLLOW_UP_CHARS = 320, 200


class Words(NamedTuple):
    """From the closing answer of a turn."""

    text: str = ""
    turn: int | None = None


def solution(history: History, shares: Shares, blocks: list[BlockRef]) -> tuple[Words, Words]:
    """The answer to the turn that changed the most files, and that to the last later turn that changed any.

    Where none did, the first answer and the last.
    """
    parents = {ref: history.parent(ref) or ref for ref in blocks}
    turns = {ref.session_turn: history.turn(ref.file, ref.turn) for ref in parents.values()}
    answers = {number: answer for number in sorted(turns) if (answer := closing_answer(history, turns[number]))}
    changed = _files_by_turn(history, parents)
    busiest = max(sorted(changed), key=changed.__getitem__, default=0)
    main = next((number for number in answers if number >= busiest), None)  # what was cut off is reported later
    if main is None:
        return Words(), Words()
    text = substance(answers[main], _SOLUTION_CHARS, None if changed else shares.of_text)
    last = max(changed or answers)
    if last <= main or answers.get(last, answers[main]) == answers[main]:
        return Words(text, main), Words()
    return Words(text, main), Words(substance(answers[last], _FOLLOW_UP_CHARS), last)


def _files_by_turn(history: History, parents: dict[BlockRef, BlockRef]) -> Counter[int]:
    """How many each turn changed, by itself or through its subagents."""
    made = edits.in_blocks(history.snapshot, [ref.id for ref in parents])
    changed = {(parents[edit.ref].session_turn, File.of(edit)) for edit in made}
    return Counter(turn for turn, file in changed if not file.is_scratch)
