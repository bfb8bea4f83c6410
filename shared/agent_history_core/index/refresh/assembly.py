"""Assembling a transcript's events into scrubbed blocks."""

from agent_history_core.extract.branches import branches_shown
from agent_history_core.index.blocks import OPEN_BLOCKS, Block, message_hash
from agent_history_core.index.refresh.cleaning import clean, clean_branch, clean_path, clean_plan, take_result
from agent_history_core.index.slices import Position
from agent_history_core.sources.events import Event, Kind, Message, Outcome, Rewind, begins_turn, digest
from agent_history_core.sources.interface import Reading

_BLOCK_CHARS = 40_000
_BLOCK_MESSAGES = 60  # a mask is one integer, and a passage's rowid has six bits for the message
_CHANGE_COST = 50  # in characters, so that many empty messages fill a slice too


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
        elif isinstance(event, Rewind):
            self._rewind(event)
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
            message.plan = message.plan and clean_plan(message.plan)
            block.messages, block.message_hashes = [message], message_hash(message)
            blocks.append(block)
        return blocks

    def _rewind(self, rewind: Rewind) -> None:
        facts, latest = self._reading.facts, self.position.turn
        standing = sorted(set(range(1, latest + 1)).difference(facts.withdrawn), reverse=True)
        withdrawn = {*facts.withdrawn, *standing[: max(0, rewind.turns)]}
        facts.withdrawn = tuple(sorted(withdrawn.difference(latest - back for back in rewind.restored)))

    def _turn_key(self, first: Message, turn: int) -> int:
        return digest(self._reading.turn_name(first, turn))

    def _block(self, first: Message, seq: int, turn: int, turn_key: int) -> Block:
        return Block(seq, turn, turn_key, first.time, self.position.branch, self._folder(), [])

    def _folder(self) -> str:
        return clean_path(self._reading.facts.folder or self._reading.facts.cwd)

    def _needs_a_new_block(self) -> bool:
        """The last one is full, or the work has moved to another project."""
        last = self._open[-1]
        is_full = self.position.chars >= _BLOCK_CHARS or len(last.messages) >= _BLOCK_MESSAGES
        return is_full or (bool(last.cwd) and last.cwd != self._folder())

    def _append(self, message: Message) -> None:
        position, facts = self.position, self._reading.facts
        facts.visit(message.folder)
        clean(message, facts)
        if begins_turn(message) or not self._open:
            position.turn += 1
            position.turn_key = self._turn_key(message, position.turn)
            position.branch = clean_branch(facts.branch)  # a switch between two turns belongs to neither
            self._begin_block(message)
        elif self._needs_a_new_block():
            self._begin_block(message)
        block = self._open[-1]
        block.messages.append(message)
        block.message_hashes += message_hash(message)
        self._grew(block, len(message.text))
        self._note_branch()

    def _mark_last_message(self, marks: Message) -> None:
        """A message of its own would have a hash that no archive and no forgotten list knows."""
        block = self._open[-1]
        last = block.messages[-1]
        last.compacted = last.compacted or marks.compacted
        if marks.plan:
            last.plan = clean_plan(marks.plan)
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
        calls = self._calls(outcome.call) or self._calls(outcome.poll)
        if not calls and outcome.output:  # Its call is damaged or far back. The output is still history.
            self._append(Message(Kind.TOOL, "", call=outcome.poll or outcome.call or "?"))
            calls = [(self._open[-1], self._open[-1].messages[-1])]
        for block, message in calls:
            if not message.settled or outcome.late:
                chars_before = len(message.output)
                shown_before = self._branches_shown(message) if chars_before else []
                take_result(message, outcome)
                if outcome.late and outcome.output and block.turn < self.position.turn:
                    message.reported = self._reading.facts.time
                self._grew(block, len(message.output) - chars_before)
                self._follow([name for name in self._branches_shown(message) if name not in shown_before])
        self._note_branch()

    def _calls(self, call: str) -> list[tuple[Block, Message]]:
        if not call:
            return []
        return [(block, message) for block in self._open for message in block.messages if message.call == call]

    def _branches_shown(self, command: Message) -> list[str]:
        facts = self._reading.facts
        if facts.branch_is_current:
            return []
        return branches_shown(command, clean_path(facts.cwd), self.position.branch)

    def _follow(self, branches: list[str]) -> None:
        """Take a command's word for the branch, where the agent does not record it."""
        for branch in branches:
            self._reading.facts.branch = branch
            self._note_branch()

    def _note_branch(self) -> None:
        """If the branch has changed inside a turn, the last message says so."""
        branch = clean_branch(self._reading.facts.branch)
        if self._open and branch != self.position.branch:
            self.position.branch = branch
            self._open[-1].messages[-1].switches += (branch,)
            self._grew(self._open[-1], 0)
