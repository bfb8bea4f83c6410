"""Summing up a session from its transcripts: title, project, times and turn numbers."""

import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.blocks import blanked, unpack
from agent_history_core.index.store.transcripts import decode_facts
from agent_history_core.index.store.turn_numbers import number_turns
from agent_history_core.sources.events import Facts, Kind, Message

_TITLE_CHARS = 90
_GIVEN_TITLE_CHARS = 200
_SHORTEST_TITLE = 8
_OPENING_BLOCKS = 4
_HEADING = re.compile(r"(?:Implement the following plan:)?\s{0,9}# (.+)")
_TAG = re.compile(r"</?[a-z]{2,20}_[a-z_]{2,40}>")
_ERRAND = re.compile(r"/(?:model|effort|rename|resume|compact|config|plugin|add-dir|mcp|color|fast|cd|export)\b")
_NO_TITLE = ("API Error", "Invalid API key", "No prompt")


class _File(NamedTuple):
    id: int
    facts: Facts
    side_title: str
    inherits: str
    blanked: int
    messages: int


def sum_up(db: sqlite3.Connection, session: int) -> str:
    """Update a session's row, or delete it with its last transcript. Returns the title that it was given, if any."""
    count, messages, subagents, archived, live = db.execute(
        "SELECT count(*), sum(messages), count(DISTINCT CASE WHEN messages THEN nullif(agent, '') END),"
        " max(archived AND messages), max(NOT archived AND agent = '') FROM files WHERE session = ?",
        (session,),
    ).fetchone()
    if not count:
        db.execute("DELETE FROM sessions WHERE id = ?", (session,))
        return ""
    files = _own_files(db, session)
    started, updated = _times(db, session)
    given = _given_title(db, files) if messages else ""
    numbering = number_turns(db, [file.id for file in files if not file.facts.agent])
    opening_first = sorted(files, key=lambda file: file.id != numbering.opening_file)
    summary = {
        "title": given or _title_from_prompts(db, opening_first),
        "titled": bool(given),
        "project": next((file.facts.cwd for file in files if file.facts.cwd), ""),
        "branch": files[-1].facts.branch,
        "forked_from": files[0].facts.forked_from or files[0].inherits,
        "machine_run": all(file.facts.machine_run for file in files),
        "imported_from": files[0].facts.imported_from,
        "started": started,
        "updated": updated,
        "messages": messages,
        "turns": numbering.last,
        "subagents": subagents,
        "archived": archived,
        "live": live,
    }
    db.execute(f"UPDATE sessions SET {' = ?, '.join(summary)} = ? WHERE id = ?", (*summary.values(), session))
    return given


def _times(db: sqlite3.Connection, session: int) -> tuple[int, int]:
    first = "SELECT started FROM blocks WHERE file = files.id AND messages AND started ORDER BY seq LIMIT 1"
    last = "SELECT ended FROM blocks WHERE file = files.id AND messages ORDER BY seq DESC LIMIT 1"
    query = f"SELECT min(({first})), max(({last})) FROM files WHERE session = ?"
    started, updated = db.execute(query, (session,)).fetchone()
    return started or 0, updated or 0


def _own_files(db: sqlite3.Connection, session: int) -> list[_File]:
    """The session's own transcripts, oldest first; if they are gone, its first subagent's."""

    def select(which: str) -> list[_File]:
        rows = db.execute(f"SELECT {', '.join(_File._fields)} FROM files WHERE session = ? AND {which}", (session,))
        return [_File(file, decode_facts(facts), *rest) for file, facts, *rest in rows]

    files = select("agent = '' ORDER BY born, archived DESC, path")
    if not any(file.messages for file in files):
        files += select("agent != '' ORDER BY messages = 0, born, agent LIMIT 1")
    return files


def _given_title(db: sqlite3.Connection, files: list[_File]) -> str:
    """The best kind of title counts, and of that kind the latest transcript's."""
    files = [file for file in reversed(files) if not file.blanked]
    titles = [file.side_title for file in files]
    titles += [file.facts.custom_title for file in files]
    titles += [file.facts.auto_title for file in files]
    if not any(titles):
        titles += _captions(db, files)
    return one_line(next(filter(None, titles), ""), _GIVEN_TITLE_CHARS)


def _captions(db: sqlite3.Connection, files: list[_File]) -> Iterator[str]:
    """The titles that any transcript gives to a record of these."""
    if not db.execute("SELECT 1 FROM captions").fetchone():
        return
    query = "SELECT title FROM anchors JOIN captions USING (key) WHERE anchors.file = ? ORDER BY time DESC, title"
    for file in files:
        yield from (title for (title,) in db.execute(query, (file.id,)) if not title.startswith(_NO_TITLE))


def _title_from_prompts(db: sqlite3.Connection, files: list[_File]) -> str:
    """The first prompt that says something: `hi` and `/model opus` count only if nothing better comes soon."""
    weak = []
    for first in _opening_messages(db, files):
        title = _headline(first.text)
        if first.kind in (Kind.PROMPT, Kind.REMARK) and len(title) >= _SHORTEST_TITLE and not _ERRAND.match(title):
            return title
        weak.append(title)
    return next(filter(None, [*(file.facts.fallback_title for file in files), *weak]), "(untitled)")


def _opening_messages(db: sqlite3.Connection, files: list[_File]) -> Iterator[Message]:
    """The first message of each of the first few blocks."""
    query = "SELECT inherited_mask, payload FROM blocks JOIN contents ON block = id WHERE file = ? AND messages"
    for file in files:
        for mask, payload in db.execute(f"{query} ORDER BY seq LIMIT ?", (file.id, _OPENING_BLOCKS)).fetchall():
            said = [
                message
                for message in blanked(unpack(payload), mask)
                if message.text and message.kind is not Kind.LOOKUP
            ]
            yield from said[:1]


def _headline(prompt: str) -> str:
    heading = _HEADING.match(prompt)
    return gist(_TAG.sub("", heading[1] if heading else prompt[:1000]), _TITLE_CHARS)
