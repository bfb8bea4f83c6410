"""The words that were written in capitals."""

from agent_history_core.index.projections.base import TableProjection
from agent_history_core.index.projections.content import BlockContent


class Shouts(TableProjection):
    """Owns `shouts`."""

    name = "shouts"
    version = 1
    tables = ("shouts",)
    schema = """
CREATE TABLE shouts (block INT NOT NULL, word TEXT NOT NULL);
CREATE INDEX shouts_by_block ON shouts (block);
"""

    @staticmethod
    def derive(block: BlockContent) -> list[tuple[str]]:
        return [(word,) for found in block.messages for word in found.message.text.split() if word.isupper()]


PROJECTION = Shouts
