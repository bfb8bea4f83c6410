"""The turns of a session's own transcript, or of one subagent run."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from agent_history_core.extract.text import gist
from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common.history import History
from agent_history_core.queries.transcript.types import SubagentRun, Turn

_FIRST_BATCH = 128  # turns
_TASK_CHARS = 120


class Run:
    """Knows which turns there are, and reads no more of them than a page takes."""

    def __init__(self, history: History, session: SessionRow, agent: str) -> None:
        self._history, self._session, self._agent = history, session.id, agent
        self._starts = history.snapshot.turn_starts(session.id, agent)
        self.numbers = list(self._starts)

    def turns(self, numbers: list[int]) -> Iterator[tuple[int, list[BlockRef]]]:
        """These consecutive turns, each with its blocks. They are read in batches that double."""
        size = _FIRST_BATCH
        while numbers:
            batch, numbers, size = numbers[:size], numbers[size:], size * 2
            refs = self._history.snapshot.blocks_of_turns(self._session, self._agent, batch[0], batch[-1])
            refs.sort(key=lambda ref: (ref.session_turn, ref.seq))
            yield from ((number, list(blocks)) for number, blocks in groupby(refs, lambda ref: ref.session_turn))

    def name_subagents(self, turns: list[Turn]) -> None:
        """Give each turn that begins on the page the runs that began in it."""
        if self._agent or not turns:
            return
        on_the_page = {turn.turn: turn for turn in turns if not turn.continued}
        latest_first = sorted(self._history.snapshot.first_blocks_of_subagents(self._session), key=_time, reverse=True)
        first_blocks = {ref.agent: ref for ref in latest_first}
        by_time = sorted(self._starts, key=self._starts.__getitem__) if first_blocks else []
        for ref in sorted(first_blocks.values(), key=_time):
            begun = bisect_right(by_time, ref.started, key=self._starts.__getitem__)
            if turn := on_the_page.get(by_time[max(begun - 1, 0)]):
                task = next((message.text for message in self._history.shown([ref])), "")
                turn.subagents.append(SubagentRun(ref.agent, gist(task, _TASK_CHARS)))


def _time(ref: BlockRef) -> tuple[int, str]:
    return ref.started, ref.agent
