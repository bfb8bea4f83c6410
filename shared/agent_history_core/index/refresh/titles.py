"""Titles that an agent keeps in side files."""

import os
from functools import lru_cache

from agent_history_core.extract.text import scrub
from agent_history_core.index.scan import Found, Stamp, stamp
from agent_history_core.index.store.writer import Writer
from agent_history_core.locations import Root
from agent_history_core.sources import SOURCES
from agent_history_core.sources.events import Facts


def title_of(found: Found, facts: Facts) -> str:
    if facts.agent:
        return ""
    path = SOURCES[found.root[0]].title_file(found.root[1], found.path)
    return scrub(_titles(found.root[0], path).get(facts.session, "")[:1000])


def retitle(writer: Writer, path: str, root: Root, signature: str) -> None:
    """Apply a side file that has changed or gone."""
    db, source, titles = writer.db, SOURCES[root[0]], _titles(root[0], path)
    select = (
        "SELECT f.id, path, sid, name FROM files f JOIN sessions s ON s.id = session"
        " WHERE agent = '' AND NOT blanked AND home = ? AND "
    )
    home = os.fsencode(root[1])
    rows = {row for sid in titles for row in db.execute(select + "sid = ?", (home, sid))}
    if os.path.dirname(path) == root[1] or not titles:  # a title may have been taken away
        rows.update(db.execute(select + "name != ''", (home,)))
    for file, transcript, sid, old in rows:
        if source.title_file(root[1], os.fsdecode(transcript)) == path and old != (
            new := scrub(titles.get(sid, "")[:1000])
        ):
            writer.rename(file, new)
    db.execute("DELETE FROM side_files WHERE path = ?", (os.fsencode(path),))
    if signature:
        db.execute("INSERT INTO side_files VALUES (?, ?)", (os.fsencode(path), signature))


def _titles(source: str, path: str) -> dict[str, str]:
    try:
        return _read(source, path, stamp(os.stat(path)))
    except OSError:
        return {}


@lru_cache(maxsize=8)
def _read(source: str, path: str, version: Stamp) -> dict[str, str]:
    return SOURCES[source].titles(path)
