"""Assembling a transcript's events into scrubbed blocks."""

from functools import lru_cache

from agent_history_core.extract import paths
from agent_history_core.extract.text import scrub, scrub_within
from agent_history_core.index.blocks import OPEN_BLOCKS, Block, message_hash
from agent_history_core.index.slices import Position
from agent_history_core.sources.events import REFUSED_COMMAND, Event, Kind, Message, Outcome, Plan, PlanStep, digest
from agent_history_core.sources.interface import Reading
from agent_history_core.system import limits

_BLOCK_CHARS = 40_000
_BLOCK_MESSAGES = 60  # a mask is one integer, and a passage's rowid has six bits for the message
_CHANGE_COST = 50  # in characters, so that many empty messages fill a slice too
_KEPT_WHOLE = (Kind.PROMPT, Kind.ANSWER, Kind.COMMAND, Kind.REMARK, Kind.NOTE)
_PATH_CHARS = 4096
_NAME_CHARS = 200
_STEP_CHARS = 1000
_MOST_STEPS = 200
_scrub_name = lru_cache(maxsize=256)(scrub)  # the same few paths and tools recur


class Assembly:
    """Owns a transcript's last few blocks while it is read: cuts turns into blocks, and gives each call its result."""

    def __init__(self, reading: Reading, position: Position, open_blocks: list[Block]) -> None:
        self.position = position
        self.chars = 0  # added since the last `take`
        self._reading = reading
        self._open = open_blocks
        self._changed: dict[int, Block] = {}

    def add(self, event: Event) -> None:
        if isinstance(event, Outcome):
            self._give_result(event)
        elif event.call or event.text.strip():
            self._append(event)
        elif self._open and (event.compacted or event.plan):
            self._mark_last_message(event)

    def take(self) -> list[Block]:
        """The blocks that changed since the last call."""
        changed, self._changed, self.chars = self._changed, {}, 0
        return list(changed.values())

    def provisional(self) -> list[Block]:
        """Prompts still in the agent's queue. They lie past `position.blocks`, so the next read replaces them."""
        blocks = []
        for number, message in enumerate(self._reading.waiting()):
            turn = self.position.turn + number + 1
            block = self._block(message, self.position.blocks + number, turn, self._turn_key(message, turn))
            block.messages, block.message_hashes = [message], message_hash(message)
            blocks.append(block)
        return blocks

    def _turn_key(self, first: Message, turn: int) -> int:
        return digest(self._reading.turn_name(first, turn))

    def _block(self, first: Message, seq: int, turn: int, turn_key: int) -> Block:
        facts = self._reading.facts
        branch, cwd = _scrub_name(facts.branch[:300]), _scrub_name(facts.cwd[:_PATH_CHARS])
        return Block(seq, turn, turn_key, first.time, branch, cwd, [])

    def _append(self, message: Message) -> None:
        self._clean(message)
        position = self.position
        if message.kind is Kind.PROMPT or not self._open:
            position.turn += 1
            position.turn_key = self._turn_key(message, position.turn)
            self._begin_block(message)
        elif position.chars >= _BLOCK_CHARS or len(self._open[-1].messages) >= _BLOCK_MESSAGES:
            self._begin_block(message)
        block = self._open[-1]
        block.messages.append(message)
        block.message_hashes += message_hash(message)
        self._grew(block, len(message.text))

    def _clean(self, message: Message) -> None:
        facts = self._reading.facts
        limit = limits.OUTPUT_CHARS
        if message.kind in _KEPT_WHOLE:
            limit = limits.MESSAGE_CHARS
            if len(message.text) > limit:
                facts.oversized += 1
        message.text = scrub_within(message.text, limit)
        if message.output:  # a source may give a call together with its result
            message.output = scrub_within(message.output, limits.OUTPUT_CHARS)
        message.time = message.time or facts.time
        if message.path or message.name:
            message.path, message.name = (
                _scrub_name(message.path[:_PATH_CHARS]),
                _scrub_name(message.name[:_NAME_CHARS]),
            )
        if message.folder:
            is_usual = paths.portable(message.folder) == paths.portable(facts.cwd)
            message.folder = "" if is_usual else _scrub_name(message.folder[:_PATH_CHARS])
        if message.plan:
            message.plan = _scrubbed_plan(message.plan)

    def _mark_last_message(self, marks: Message) -> None:
        """A message of its own would have a hash that no archive and no forgotten list knows."""
        block = self._open[-1]
        last = block.messages[-1]
        last.compacted = last.compacted or marks.compacted
        if marks.plan:
            last.plan = _scrubbed_plan(marks.plan)
        self._grew(block, 0)

    def _begin_block(self, message: Message) -> None:
        position = self.position
        self._open.append(self._block(message, position.blocks, position.turn, position.turn_key))
        del self._open[:-OPEN_BLOCKS]
        position.blocks += 1
        position.chars = 0

    def _grew(self, block: Block, chars: int) -> None:
        self._changed[block.seq] = block
        self.chars += chars + _CHANGE_COST
        if block is self._open[-1]:
            self.position.chars += chars

    def _give_result(self, outcome: Outcome) -> None:
        call = outcome.call
        calls = [
            (block, message) for block in self._open for message in block.messages if call and message.call == call
        ]
        if not calls and outcome.output:  # Its call is damaged or far back. The output is still history.
            self._append(Message(Kind.TOOL, "", call=call or "?"))
            calls = [(self._open[-1], self._open[-1].messages[-1])]
        for block, message in calls:
            if not message.settled:
                before = len(message.output)
                _take_result(message, outcome)
                self._grew(block, len(message.output) - before)


def _scrubbed_plan(plan: Plan) -> Plan:
    steps = [
        PlanStep(scrub_within(step.text, _STEP_CHARS), step.state, scrub_within(step.key, _NAME_CHARS))
        for step in plan.steps[:_MOST_STEPS]
    ]
    return Plan(steps, plan.is_change, scrub_within(plan.proposal, limits.MESSAGE_CHARS))


def _take_result(message: Message, outcome: Outcome) -> None:
    message.settled = outcome.final or message.kind is Kind.LOOKUP
    message.exit_code, message.failed = outcome.exit_code, outcome.failed
    message.name = outcome.action or message.name
    if outcome.refused and message.kind is Kind.COMMAND:
        message.kind, message.name = Kind.TOOL, REFUSED_COMMAND
        message.exit_code, message.unsandboxed = None, False
    if outcome.step_key and message.plan:
        for step in message.plan.steps:
            step.key = scrub_within(outcome.step_key, _NAME_CHARS)
    if message.kind is Kind.LOOKUP:
        message.text = ""
    elif outcome.output and (message.kind is not Kind.EDIT or outcome.failed):
        output = outcome.output if outcome.replace else message.output + outcome.output
        message.output = scrub_within(output, limits.OUTPUT_CHARS)
