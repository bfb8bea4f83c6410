"""Comparing the history on disk with the index."""

import os
import sqlite3
import time
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from agent_history_core import locations
from agent_history_core.errors import HistoryError, unexpected
from agent_history_core.index.store import homes, transcripts
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.transcripts import Progress
from agent_history_core.index.store.versions import newer_index
from agent_history_core.locations import Root
from agent_history_core.sources import SOURCES
from agent_history_core.sources.formats.files import is_below
from agent_history_core.sources.interface import Discovery, Indexed, Transcript
from agent_history_core.system.stamps import Stamp


class Change(NamedTuple):
    """A transcript that must be read."""

    transcript: Transcript
    size: int  # the bytes to read, at a guess


class TitleChange(NamedTuple):
    """A title file that must be applied."""

    path: str
    root: Root
    revision: str  # empty if it is gone


class Plan:
    """The work that would make the index match the disk."""

    def __init__(self) -> None:
        self.roots: list[Root] = []  # the homes that were looked at
        self.seen: dict[str, Transcript] = {}  # by path
        self.changed: list[Change] = []  # the latest first
        self.removed: list[str] = []
        self.title_files: list[TitleChange] = []
        self.unreadable: dict[str, str] = {}  # these four as in `Discovery`
        self.look_again: list[str] = []
        self.not_ready: dict[str, str] = {}
        self.stamps: dict[str, Stamp] = {}
        self.cost = 0.0  # of finding all this out, in processor seconds


def survey(snapshot: Snapshot, index: str, roots: list[Root], paths: Iterable[str] | None = None) -> Plan:
    """Look at whole homes, or only at what changes at some paths concern. A home that is away is left as it is."""
    began, hints = time.thread_time(), None if paths is None else set(paths)
    comparison = _Comparison(snapshot, index)
    plan = comparison.plan
    plan.roots = list(filter(locations.is_present, roots))
    for root in plan.roots:
        comparison.add(root, _discover(root, hints, comparison.revisions_below))
    for root, aliases in _aliases(snapshot, plan).items():
        comparison.add(root, _discover(root, aliases, comparison.revisions_below))
    plan.changed.sort(key=lambda change: change.transcript.modified, reverse=True)
    plan.cost = time.thread_time() - began
    return plan


def _aliases(snapshot: Snapshot, plan: Plan) -> dict[Root, set[str]]:
    """Another caller's home may reach the same files through a link. What changes here has then changed there too."""
    changed = {*plan.removed, *(change.transcript.path for change in plan.changed)}
    found: dict[Root, set[str]] = {}
    for other in homes.origins(snapshot.db).keys() - plan.roots if changed else ():
        pairs = (
            (path, homes.same_place(path, home, other[1]))
            for source, home in plan.roots
            for path in changed
            if source == other[0] and is_below(path, [home])
        )
        aliases = {
            alias
            for path, alias in pairs
            if homes.is_indexed(snapshot.db, alias) and os.path.realpath(alias) == os.path.realpath(path)
        }
        if aliases:
            found[other] = aliases
    return found


def _discover(root: Root, hints: set[str] | None, indexed: Indexed) -> Discovery:
    """A source that fails must not stop the others. It then covers nothing, so what was indexed from it stays."""
    source, home = root
    try:
        return SOURCES[source].discover(home, hints, indexed)
    except (HistoryError, sqlite3.Error):  # of our own index, through `indexed`
        raise
    except Exception as error:
        failed = Discovery()
        failed.unreadable[home] = str(unexpected(error))
        return failed


class _Comparison:
    """Builds a plan, one discovery at a time."""

    def __init__(self, snapshot: Snapshot, index: str) -> None:
        self.plan = Plan()
        self._snapshot, self._index, self._now = snapshot, index, time.time()
        self._progress_below = cache(partial(transcripts.progress_below, snapshot.db))

    def revisions_below(self, top: str) -> dict[str, str]:
        return {path: progress.revision for path, progress in self._progress_below(top).items()}

    def add(self, root: Root, found: Discovery) -> None:
        held_back = [*found.unreadable, *found.not_ready]
        self._compare_transcripts(found, SOURCES[root[0]].version, held_back)
        self._compare_title_files(root, found, held_back)
        self.plan.seen.update(found.transcripts)
        self.plan.unreadable.update(found.unreadable)
        self.plan.not_ready.update(found.not_ready)
        self.plan.stamps.update(found.stamps)
        self.plan.look_again += found.look_again

    def _compare_transcripts(self, found: Discovery, version: int, held_back: list[str]) -> None:
        indexed: dict[str, Progress] = {}
        for top in found.covered:
            indexed.update(self._progress_below(top))
        for path, transcript in found.transcripts.items():
            progress = indexed.pop(path, None)
            if progress and progress.source_version > version:
                raise newer_index(self._index)
            is_current = progress and progress.revision == transcript.revision and progress.source_version == version
            is_due_for_retry = progress and 0 < progress.retry <= self._now
            if (not is_current or is_due_for_retry) and path not in self.plan.seen:
                self.plan.changed.append(Change(transcript, _bytes_to_read(transcript, progress, version)))
        self.plan.removed += [path for path in indexed if not is_below(path, held_back)]

    def _compare_title_files(self, root: Root, found: Discovery, held_back: list[str]) -> None:
        applied: dict[str, str] = {}
        for top in found.covered:
            applied.update(transcripts.title_files_below(self._snapshot.db, top))
        for path, revision in found.title_files.items():
            if applied.pop(path, None) != revision:
                self.plan.title_files.append(TitleChange(path, root, revision))
        self.plan.title_files += [TitleChange(path, root, "") for path in applied if not is_below(path, held_back)]


def _bytes_to_read(transcript: Transcript, progress: Progress | None, version: int) -> int:
    if progress is None or progress.stale or progress.source_version != version:
        return transcript.size
    if progress.omitted:  # only its start is read
        return 0
    has_grown = progress.bytes_read < transcript.size
    return transcript.size - progress.bytes_read if has_grown else transcript.size
