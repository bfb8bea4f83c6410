"""The plan that a session last had, and what is left of it."""

from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Message, Plan, PlanStep, StepState

_BLOCKS_BACK = 1000  # a plan that was last touched before so many blocks is no longer the session's
_OPEN = (StepState.PENDING, StepState.IN_PROGRESS)


class Step(NamedTuple):
    """A step of a to-do list, as the agent last left it."""

    text: str
    state: StepState


class LatestPlan(NamedTuple):
    """A to-do list, a proposal in prose, or both if the list followed from the proposal."""

    steps: list[Step]
    proposal: str
    was_declined: bool  # the person did not let the agent go ahead with the proposal in this session
    ref: BlockRef  # where the plan last changed
    time: int  # and when
    proposed_in: BlockRef | None = None
    proposed_time: int = 0

    @property
    def left(self) -> list[Step]:
        return [step for step in self.steps if step.state in _OPEN]


class _Record(NamedTuple):
    ref: BlockRef
    message: Message
    plan: Plan


def latest_plan(history: History, session: SessionRow, agent: str = "") -> LatestPlan | None:
    """Of the session's own transcripts, or of one subagent run. None if it had none, or emptied its list."""
    blocks = sorted(history.snapshot.blocks_of_run(session.id, agent), key=lambda ref: (ref.session_turn, ref.seq))
    return plan_in(history, [ref for ref in blocks if agent or not history.is_withdrawn(ref)])


def plan_in(history: History, blocks: list[BlockRef]) -> LatestPlan | None:
    """As it stands after these blocks, which are in their order."""
    work = _Work()
    for record in _records(history, blocks[-_BLOCKS_BACK:]):
        work.take(record)
    return work.plan()


def _records(history: History, blocks: list[BlockRef]) -> Iterator[_Record]:
    for ref in blocks:
        for message in history.messages(ref.id):
            if message.plan:
                yield _Record(ref, message, message.plan)


class _Work:
    """Owns the plan of the piece of work in hand, as a session's records change it."""

    def __init__(self) -> None:
        self._steps: dict[str | int, Step] = {}  # by the agent's id for each, or else by its place
        self._proposal: _Record | None = None
        self._last: _Record | None = None

    def take(self, record: _Record) -> None:
        if record.plan.proposal:
            self._propose(record)
        elif record.plan.is_change:
            for step in record.plan.steps:
                self._change(step, record)
        else:
            self._replace(record)
        self._last = record

    def _propose(self, record: _Record) -> None:
        """Open steps stay if they were listed while planning, or have ids by which the agent may yet tick them off."""
        has_ids = any(isinstance(key, str) for key in self._steps)
        if self._is_done() or (self._is_later_turn(record) and not has_ids):
            self._steps = {}
        self._proposal = record

    def _replace(self, record: _Record) -> None:
        steps = [Step(step.text, step.state or StepState.PENDING) for step in record.plan.steps]
        old_texts = {step.text for step in self._steps.values()}
        if self._is_over(record) and old_texts.isdisjoint(step.text for step in steps):
            self._proposal = None
        self._steps = dict(enumerate(steps))

    def _change(self, step: PlanStep, record: _Record) -> None:
        if known := self._steps.get(step.key):
            self._steps[step.key] = Step(step.text or known.text, step.state or known.state)
        elif step.text:
            if self._is_over(record):
                self._proposal, self._steps = None, {}
            self._steps[step.key or len(self._steps)] = Step(step.text, step.state or StepState.PENDING)

    def _is_over(self, now: _Record) -> bool:
        """Whether the list was finished in an earlier turn, so that new steps belong to other work."""
        return self._is_done() and self._is_later_turn(now)

    def _is_done(self) -> bool:
        return bool(self._steps) and not any(step.state in _OPEN for step in self._steps.values())

    def _is_later_turn(self, now: _Record) -> bool:
        return self._last is not None and self._last.ref.session_turn != now.ref.session_turn

    def plan(self) -> LatestPlan | None:
        proposal, steps = self._proposal, list(self._steps.values())
        if not self._last or not (proposal or steps):
            return None
        ref, time = self._last.ref, self._last.message.time or self._last.ref.started
        if not proposal:
            return LatestPlan(steps, "", False, ref, time)
        return LatestPlan(
            steps, proposal.plan.proposal, proposal.message.failed, ref, time, proposal.ref, proposal.message.time
        )
