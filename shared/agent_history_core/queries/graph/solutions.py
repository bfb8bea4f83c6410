"""How a related session settled the subject, in its own closing words."""

from typing import NamedTuple

from agent_history_core.index.projections import edits
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.last_words import closing_answer
from agent_history_core.queries.graph.project_files import File
from agent_history_core.queries.graph.shares import HALF_THE_WORDS, Shares
from agent_history_core.queries.graph.substance import substance

_SOLUTION_CHARS, _FOLLOW_UP_CHARS = 480, 360
_SHORT_ANSWER = 640


class Words(NamedTuple):
    """From the closing answer of a turn."""

    text: str = ""
    turn: int | None = None


def solution(history: History, shares: Shares, blocks: list[BlockRef]) -> tuple[Words, Words]:
    """The answers to the first and the last turn that changed files. Where none did, the first and the last.

    The last must still speak of the subject.
    """
    parents = {ref: history.parent(ref) or ref for ref in blocks}
    turns = {ref.session_turn: history.turn(ref.file, ref.turn) for ref in parents.values()}
    answers = {number: answer for number in sorted(turns) if (answer := closing_answer(history, turns[number]))}
    changed = _changing_turns(history, parents)
    main = _first_from(answers, min(changed, default=0))
    if main is None:
        return Words(), Words()
    settled = Words(substance(answers[main], _SOLUTION_CHARS, shares.of_text), main)
    later = {_first_from(answers, turn) or main for turn in changed or answers}
    later |= {turn + 1 for turn in later if turn + 1 in answers and _only_asks(answers[turn])}
    least = min(HALF_THE_WORDS, shares.of_text(answers[main]))
    last = max(turn for turn in later if shares.of_text(answers[turn]) >= least)
    if answers[last] == answers[main]:
        return settled, Words()
    return settled, Words(substance(answers[last], _FOLLOW_UP_CHARS, shares.of_text), last)


def _only_asks(answer: str) -> bool:
    """True of a short answer that ends in a question. The next turn tells what came of it."""
    return len(answer) <= _SHORT_ANSWER and answer.rstrip("`* \n").endswith(("?", "\N{FULLWIDTH QUESTION MARK}"))


def _first_from(answers: dict[int, str], turn: int) -> int | None:
    """The work of a turn that was cut off is reported in a later one."""
    return next((number for number in answers if number >= turn), None)


def _changing_turns(history: History, parents: dict[BlockRef, BlockRef]) -> set[int]:
    """By themselves or through their subagents."""
    made = edits.in_blocks(history.snapshot, [ref.id for ref in parents])
    return {parents[edit.ref].session_turn for edit in made if not File.of(edit).is_scratch}
