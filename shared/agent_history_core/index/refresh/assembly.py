"""Assembling a file's events into scrubbed blocks."""

from functools import lru_cache

from msgspec import Struct

from agent_history_core.extract.text import scrub, scrub_within
from agent_history_core.index.blocks import Block, link
from agent_history_core.sources.base import Parser
from agent_history_core.sources.events import Event, Kind, Message, Outcome, digest
from agent_history_core.system import limits

OPEN_BLOCKS = 4  # a result can reach its call this many blocks back
_BLOCK_CHARS = 40_000
_BLOCK_MESSAGES = 60  # the graph keeps a block's messages as bits of one integer
_WHOLE = (Kind.PROMPT, Kind.ANSWER, Kind.COMMAND, Kind.REMARK, Kind.NOTE)
_scrub_name = lru_cache(maxsize=256)(scrub)  # the same few paths and tools recur


class Position(Struct, array_like=True):
    """Where the assembly stands. Saved with the file's checkpoint."""

    blocks: int = 0
    turn: int = 0
    lead: int = 0
    chars: int = 0


class Assembly:
    def __init__(self, parser: Parser, position: Position, open_blocks: list[Block]) -> None:
        self.position = position
        self.chars = 0  # added since the last `take`
        self._parser = parser
        self._open = open_blocks
        self._changed: dict[int, Block] = {}

    def add(self, event: Event) -> None:
        if isinstance(event, Outcome):
            self._settle(event)
        elif event.call or event.text.strip():
            self._append(event)

    def take(self) -> list[Block]:
        """The blocks that changed since the last call."""
        changed, self._changed, self.chars = self._changed, {}, 0
        return [changed[seq] for seq in sorted(changed)]

    def provisional(self) -> list[Block]:
        """Prompts still in the agent's queue. They lie past `position.blocks`, so the next read replaces them."""
        blocks = []
        for number, message in enumerate(self._parser.waiting()):
            turn = self.position.turn + number + 1
            block = self._block(message, self.position.blocks + number, turn, self._lead(message, turn))
            block.messages, block.chain = [message], link(message)
            blocks.append(block)
        return blocks

    def _lead(self, first: Message, turn: int) -> int:
        return digest(self._parser.origin(first, turn))

    def _block(self, first: Message, seq: int, turn: int, lead: int) -> Block:
        facts = self._parser.facts
        return Block(seq, turn, lead, first.time, _scrub_name(facts.branch[:300]), _scrub_name(facts.cwd[:4096]), [])

    def _append(self, message: Message) -> None:
        facts, position = self._parser.facts, self.position
        whole = message.kind in _WHOLE
        facts.oversized += whole and len(message.text) > limits.MESSAGE_CHARS
        message.text = scrub_within(message.text, limits.MESSAGE_CHARS if whole else limits.OUTPUT_CHARS)
        message.time = message.time or facts.time
        if message.path or message.name:
            message.path, message.name = _scrub_name(message.path[:4096]), _scrub_name(message.name[:200])
        if message.kind is Kind.PROMPT or not self._open:
            position.turn, position.lead = position.turn + 1, self._lead(message, position.turn + 1)
            self._begin(message)
        elif position.chars >= _BLOCK_CHARS or len(self._open[-1].messages) >= _BLOCK_MESSAGES:
            self._begin(message)
        block = self._open[-1]
        block.messages.append(message)
        block.chain += link(message)
        self._grew(block, len(message.text))

    def _begin(self, message: Message) -> None:
        position = self.position
        self._open.append(self._block(message, position.blocks, position.turn, position.lead))
        del self._open[:-OPEN_BLOCKS]
        position.blocks, position.chars = position.blocks + 1, 0

    def _grew(self, block: Block, chars: int) -> None:
        self._changed[block.seq] = block
        self.chars += chars + 50
        if block is self._open[-1]:
            self.position.chars += chars

    def _settle(self, outcome: Outcome) -> None:
        call = outcome.call
        found = [(block, m) for block in self._open for m in block.messages if m.call == call] if call else []
        if not found and outcome.output:  # Its call is damaged or far back. The output is still history.
            self._append(Message(Kind.TOOL, "", call=outcome.call or "?"))
            found = [(self._open[-1], self._open[-1].messages[-1])]
        for block, message in found:
            if message.settled:
                continue
            message.settled = outcome.final or message.kind is Kind.LOOKUP
            message.exit_code, message.failed = outcome.exit_code, outcome.failed
            message.name = outcome.action or message.name
            before = len(message.output)
            if message.kind is Kind.LOOKUP:
                message.text = ""
            elif outcome.output and (message.kind is not Kind.EDIT or outcome.failed):
                output = outcome.output if outcome.replace else message.output + outcome.output
                message.output = scrub_within(output, limits.OUTPUT_CHARS)
            self._grew(block, len(message.output) - before)
