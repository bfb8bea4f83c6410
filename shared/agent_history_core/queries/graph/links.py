"""Following a subject's files and errors to the other turns that have them."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.index.projections import entities
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.graph import file_uses
from agent_history_core.queries.graph.files import FoundFile
from agent_history_core.queries.graph.occurrences import Occurrence

# Documents and settings in a project's own folder, such as its README, which all work touches. And their weight.
_PAPERWORK = re.compile(r"[^/]*\.(?:md|rst|txt|json|toml|ya?ml|xml|lock|mod|sum)|\.[^/]*")
_OF_PAPERWORK = 0.25
_COMMON_ERROR = 200  # blocks


class Link(NamedTuple):
    """One of the subject's files or errors, which a turn has too."""

    entity: str
    words: str  # a file's name, or an error's signature
    weight: float


def links_of(
    history: History, files: list[FoundFile], errors: list[list[Occurrence]], visible: Visible
) -> Iterator[tuple[BlockRef, Link]]:
    """Each block that changed one of the files or met one of the errors. The fewer sessions did, the more it tells."""
    for found in files:
        refs = {edit.ref for edit in file_uses.all_edits(history, found.file, visible)}
        weight = math.sqrt(found.weight / files[0].weight)
        if _PAPERWORK.fullmatch(found.file.path):
            weight *= _OF_PAPERWORK
        yield from _linked(refs, Link(f"path:{found.file.path}", found.file.name, weight))
    for *_, last in errors:
        entity = f"error:{last.family}"
        blocks = entities.messages_mentioning(history.snapshot, entity)
        if len(blocks) <= _COMMON_ERROR:
            refs = set(history.refs(filter(visible.__contains__, blocks)).values())
            yield from _linked(refs, Link(entity, last.family, 1))


def _linked(refs: set[BlockRef], link: Link) -> Iterator[tuple[BlockRef, Link]]:
    others = max(1, len({ref.session for ref in refs}) - 1)
    weighed = link._replace(weight=link.weight / math.sqrt(others))
    return ((ref, weighed) for ref in refs)
