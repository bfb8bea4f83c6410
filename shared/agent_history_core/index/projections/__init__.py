"""The derived tables. Each module or folder here that defines `PROJECTION` is one, with its writes and named reads.

All of them follow from the stored blocks, so they can be dropped and made again. Rebuild, forget and verify loop over
them.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from agent_history_core.index.blocks import Block
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.projections.content import BlockContent, Summary
from agent_history_core.sources.events import Message
from agent_history_core.system.plugins import modules_of

_MESSAGES_AT_ONCE = 300  # their tokens are held together, and their command lines must fit into the shell's cache


class Derived(NamedTuple):
    """All that follows from one block. It is a pure function of the block, so a worker process can make it."""

    summary: Summary
    rows: dict[str, Any]  # by projection


@cache
def all_projections() -> tuple[type[Projection[Any]], ...]:
    return tuple(modules_of(__name__, "PROJECTION").values())


def derive(
    messages: list[Message], mask: int, cwd: str, in_subagent: bool, wanted: Iterable[type[Projection[Any]]] = ()
) -> Derived:
    """What a block gives without the messages in `mask`: for the wanted projections, or else for all."""
    content = BlockContent(messages, mask, cwd, in_subagent)
    return Derived(content.summary(), {kind.name: kind.derive(content) for kind in wanted or all_projections()})


def derive_each(blocks: Iterable[Block], in_subagent: bool) -> Iterator[Derived]:
    """What whole blocks give. A projection takes several in a row, which is a fifth quicker than taking turns."""
    for group in _in_groups(blocks):
        contents = [BlockContent(block.messages, 0, block.cwd, in_subagent) for block in group]
        columns = {kind.name: list(map(kind.derive, contents)) for kind in all_projections()}
        for place, content in enumerate(contents):
            yield Derived(content.summary(), {name: column[place] for name, column in columns.items()})


def _in_groups(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    group, messages = [], 0
    for block in blocks:
        group.append(block)
        messages += len(block.messages)
        if messages >= _MESSAGES_AT_ONCE:
            yield group
            group, messages = [], 0
    yield group
