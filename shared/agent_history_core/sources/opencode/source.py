"""opencode's three generations as one source."""

import os
from collections.abc import Collection, Iterator

from agent_history_core.sources.formats.foreign_database import Connection, ForeignDatabase
from agent_history_core.sources.formats.revisions import Outline
from agent_history_core.sources.formats.sqlite_rows import RowChanges, SqliteRowsSource
from agent_history_core.sources.interface import (
    Batch,
    Discovery,
    Indexed,
    Reading,
    RestartingReading,
    Saved,
    Scrub,
    Transcript,
    Watch,
)
from agent_history_core.sources.opencode import SPEC, is_database, rows
from agent_history_core.sources.opencode.storage import Storage


class Opencode(SqliteRowsSource):
    """An upgrade may copy a session to a later generation and leave the old one, so for each id the latest counts."""

    name = SPEC.name
    version = 4
    tables = rows.TABLES

    def is_database(self, name: str) -> bool:
        return is_database(name)

    def outlines(self, db: Connection, path: str, key: str | None) -> dict[str, Outline]:
        return rows.outlines(db, path, key)

    def row_changes(self, db: Connection, key: str) -> RowChanges:
        return rows.row_changes(db, key)

    def parse(self, database: ForeignDatabase, key: str, reading: RestartingReading) -> Iterator[Batch]:
        return rows.batches(database, key, reading)

    def watched(self, home: str) -> list[Watch]:
        return super().watched(home) + Storage(home).watched()

    def discover(self, home: str, changed: Collection[str] | None, indexed: Indexed) -> Discovery:
        found, storage = super().discover(home, changed, indexed), Storage(home)
        if storage.is_concerned(changed):
            storage.discover(changed, indexed, found, superseded=self._ids_in_databases(home, indexed, found))
        return found

    def _ids_in_databases(self, home: str, indexed: Indexed, found: Discovery) -> set[str]:
        """For a database that was not looked at just now, the index knows."""
        ids = {transcript.key for transcript in found.transcripts.values()}
        looked_at = set(found.covered) - found.unreadable.keys() - found.not_ready.keys()
        for container, key in map(os.path.split, indexed(home)):
            if is_database(container) and container not in looked_at:
                ids.add(key)
        return ids

    def read(self, transcript: Transcript, saved: Saved | None, scrub: Scrub) -> Reading:
        if transcript.key:
            return super().read(transcript, saved, scrub)
        return Storage(transcript.home).read(transcript.path)
