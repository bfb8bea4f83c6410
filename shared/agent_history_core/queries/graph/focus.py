"""How far a turn is about a subject as a whole, as against touching on it."""

from agent_history_core.index.projections import commits
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.last_words import closing_answer
from agent_history_core.queries.common.requests_made import request_made
from agent_history_core.queries.graph.project_files import changed_files
from agent_history_core.queries.graph.shares import Shares

# What the subject counts for beside the request: in what came of the turn, and in words that stand apart.
ONLY_IN_THE_OUTCOME, SCATTERED = 0.8, 0.7
_OPENING_CHARS = 400  # a long prompt or answer touches on much, so only its opening counts
_FEW = 2  # commits or files


def focus_of(history: History, shares: Shares, ref: BlockRef, blocks: list[BlockRef]) -> float:
    """Up to 1, for a turn whose request holds the whole query."""

    def held_together(text: str) -> float:
        return shares.of_text(text) * (SCATTERED if shares.is_scattered(text) else 1)

    asked = held_together(request_made(history, ref, _OPENING_CHARS).text)
    return max(asked, ONLY_IN_THE_OUTCOME * max(map(held_together, _outcomes(history, ref, blocks)), default=0))


def _outcomes(history: History, ref: BlockRef, blocks: list[BlockRef]) -> list[str]:
    """Its answer, its commits and its files' names; nothing for a turn that did many things."""
    subjects = [row.commit.subject for row in commits.in_blocks(history.snapshot, [block.id for block in blocks])]
    if len(subjects) > _FEW:
        return []
    names = {file.name for file in changed_files(history, blocks)}
    answer = closing_answer(history, history.turn(ref.file, ref.turn))[:_OPENING_CHARS]
    return [answer, *subjects, *(names if len(names) <= _FEW else ())]
