"""Following a subject's files and errors to the other turns that have them.

Most work on a file has nothing to do with other work on it. So a file links two sessions only if they changed the same
lines, if it is named after the subject, or if it is the subject's chief file, and all the code of the only other
session that changed it.
"""

import math
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from agent_history_core.extract import diffs
from agent_history_core.index.projections import entities
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.graph import file_uses
from agent_history_core.queries.graph.files import FoundFile
from agent_history_core.queries.graph.occurrences import Occurrence
from agent_history_core.queries.graph.project_files import changed_files
from agent_history_core.queries.graph.shares import ALL_WORDS
from agent_history_core.queries.graph.subject import Subject

TELLING = 0.7  # the least weight of a link that relates a session by itself
_OF_A_SHARED_FILE = 0.2
_COMMON_ERROR = 200  # blocks
_EDITS_COMPARED = 12  # of each file, on either side
_NAMES_A_TEST = re.compile(r"\W{0,6}fail(?:ed)?\)?:? ", re.IGNORECASE)
_SAME_CODE = 60  # what the shared lines must say, in bytes of words


class Link(NamedTuple):
    """One of the subject's files or errors, which a turn has too."""

    entity: str
    words: str  # a file's name, or an error's signature
    weight: float
    how: Literal["rewrote", "changed", "met"]


def links_of(
    history: History, subject: Subject, files: list[FoundFile], errors: list[list[Occurrence]], visible: Visible
) -> Iterator[tuple[BlockRef, Link]]:
    """Each block that changed one of the files or met one of the errors."""
    own_code = [found.file for found in files if found.uses.edits and not found.file.is_incidental]
    edits_of = file_uses.all_edits(history, [found.file for found in files], visible)
    for number, found in enumerate(files, 1):
        link = Link(f"path:{found.file.path}", found.file.name, _OF_A_SHARED_FILE / number, "changed")
        every = edits_of[found.file]
        is_chief = found.file in own_code[:1]
        close = _close_work(history, subject, found, every, is_chief)
        rewriting = _rewriting(history, found.uses.edits, every) if found.file in own_code else set()
        for ref in {edit.ref for edit in every}:
            if ref in rewriting:
                yield ref, link._replace(weight=1, how="rewrote")
            else:
                yield ref, link._replace(weight=TELLING) if ref in close else link
    for *_, last in errors:
        if not _NAMES_A_TEST.match(last.text):  # a test fails for many reasons
            yield from _by_an_error(history, last.family, visible)


def _by_an_error(history: History, signature: str, visible: Visible) -> Iterator[tuple[BlockRef, Link]]:
    """The fewer sessions met it, the more it tells."""
    blocks = entities.messages_mentioning(history.snapshot, f"error:{signature}")
    if len(blocks) <= _COMMON_ERROR:
        refs = history.refs(filter(visible.__contains__, blocks)).values()
        others = max(1, len({ref.session for ref in refs}) - 1)
        yield from ((ref, Link(f"error:{signature}", signature, 1 / math.sqrt(others), "met")) for ref in refs)


def _close_work(
    history: History, subject: Subject, found: FoundFile, every: list[EditRow], is_chief: bool
) -> set[BlockRef]:
    """Of the blocks that changed a file, those that this alone relates to the subject."""
    if subject.shares.of_text(found.file.name) >= ALL_WORDS:
        return {edit.ref for edit in every}
    others = {edit.ref for edit in _of_other_sessions(found.uses.edits, every)}
    if not is_chief or len({ref.session for ref in others}) != 1:
        return set()
    their_code = [file for file in changed_files(history, list(others)) if not file.is_incidental]
    return others if len(their_code) == 1 else set()


def _of_other_sessions(own: list[EditRow], every: list[EditRow]) -> list[EditRow]:
    sessions = {edit.ref.session for edit in own}
    return [edit for edit in every if edit.ref.session not in sessions]


def _rewriting(history: History, own: list[EditRow], every: list[EditRow]) -> set[BlockRef]:
    """The blocks of other sessions' later edits that removed lines which the subject's had written."""
    later = [edit for edit in _of_other_sessions(own, every) if edit.time > own[-1].time]
    if not later:
        return set()
    written = {line.key for edit in own[-_EDITS_COMPARED:] for line in _lines(history, edit, diffs.ADDED)}
    found = set()
    for edit in later[:_EDITS_COMPARED]:
        removed = {line.key: line.text for line in _lines(history, edit, diffs.REMOVED)}
        if sum(diffs.weight(removed[key]) for key in removed.keys() & written) >= _SAME_CODE:
            found.add(edit.ref)
    return found


def _lines(history: History, edit: EditRow, sign: str) -> list[diffs.DiffLine]:
    return [line for line in diffs.diff_lines(history.messages(edit.ref.id)[edit.position].text) if line.sign == sign]
