"""Titles that an agent keeps in files of their own."""

import os
from functools import lru_cache

from agent_history_core.extract.text import scrub_start
from agent_history_core.index.refresh.plan import TitleChange
from agent_history_core.index.store.transcripts import titled_files
from agent_history_core.index.store.writer import Writer
from agent_history_core.sources import SOURCES
from agent_history_core.sources.events import Facts
from agent_history_core.sources.interface import Transcript
from agent_history_core.system.stamps import Stamp, stamp_of

_TITLE_CHARS = 1000


def title_of(transcript: Transcript, facts: Facts) -> str:
    if facts.agent:
        return ""
    path = SOURCES[transcript.source].title_file(transcript.home, transcript.path)
    return scrub_start(_titles(transcript.source, path).get(facts.session, ""), _TITLE_CHARS)


def retitle(writer: Writer, change: TitleChange) -> None:
    """Apply a title file that has changed or gone."""
    source, home = change.root
    titles = _titles(source, change.path)
    may_have_lost_a_title = os.path.dirname(change.path) == home or not titles
    for file in titled_files(writer.db, home, list(titles), with_any_title=may_have_lost_a_title):
        title = scrub_start(titles.get(file.sid, ""), _TITLE_CHARS)
        if title != file.side_title and SOURCES[source].title_file(home, file.path) == change.path:
            writer.set_side_title(file.id, title)
    writer.note_title_file(change.path, change.revision)


def _titles(source: str, path: str) -> dict[str, str]:
    found = stamp_of(path)
    return _read(source, path, found) if found else {}


@lru_cache(maxsize=8)
def _read(source: str, path: str, version: Stamp) -> dict[str, str]:
    return SOURCES[source].titles(path)
