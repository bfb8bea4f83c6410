"""The turns of a session's own transcript, or of one subagent run."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from agent_history_core.extract.text import gist
from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common.history import History
from agent_history_core.queries.transcript.types import SubagentRun

_FIRST_BATCH = 128  # turns
_TASK_CHARS = 120


class Launch(NamedTuple):
    """The start of a subagent run."""

    agent: str
    time: int
    task: str

    def described(self) -> SubagentRun:
        return SubagentRun(self.agent, gist(self.task, _TASK_CHARS))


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

    def launches(self, number: int) -> list[Launch]:
        """The subagent runs that began in a turn."""

        def task(ref: BlockRef) -> str:
            return next((message.text for message in self._history.shown([ref])), "")

        return [Launch(ref.agent, ref.started, task(ref)) for ref in self._first_blocks_by_turn.get(number, ())]

    @cached_property
    def _first_blocks_by_turn(self) -> dict[int, list[BlockRef]]:
        """A run belongs to the last turn that had begun before it. It may have several transcripts."""
        refs = [] if self._agent else self._history.snapshot.first_blocks_of_subagents(self._session)
        first_blocks = {ref.agent: ref for ref in sorted(refs, key=_time, reverse=True)}
        by_time = sorted(self._starts, key=self._starts.__getitem__) if refs else []
        found: dict[int, list[BlockRef]] = {}
        for ref in sorted(first_blocks.values(), key=_time):
            begun = bisect_right(by_time, ref.started, key=self._starts.__getitem__)
            found.setdefault(by_time[max(begun - 1, 0)], []).append(ref)
        return found


def _time(ref: BlockRef) -> tuple[int, str]:
    return ref.started, ref.agent
