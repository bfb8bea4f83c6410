"""Blocks give the same rows however many are derived together."""

from agent_history_core.index.blocks import Block
from agent_history_core.index.projections import derive, derive_each
from agent_history_core.sources.events import Kind, Message


def test_each_of_many_blocks_gives_what_it_gives_alone():
    def messages(number):
        command = Message(Kind.COMMAND, f"pytest tests/quay{number}", output=f"KeyError: 'berth{number}'", exit_code=1)
        return [Message(Kind.PROMPT, f"Always run the tests of harbour{number}.py before you commit"), command]

    blocks = [Block(number, number, number, 0, "", "/work", messages(number)) for number in range(200)]
    assert list(derive_each(blocks, False)) == [derive(block.messages, 0, block.cwd, False) for block in blocks]
