"""Summing up a session from its transcripts: title, project, times and turn numbers."""

import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.blocks import blanked, unpack
from agent_history_core.index.selection import AMONG, as_list
from agent_history_core.index.store.transcripts import decode_facts
from agent_history_core.index.store.turn_numbers import number_turns
from agent_history_core.index.store.withdrawn import TurnInFile, withdrawn_among
from agent_history_core.sources.events import Facts, Kind, Message

_TITLE_CHARS = 90
_GIVEN_TITLE_CHARS = 200
_SHORTEST_TITLE = 8
_OPENING_BLOCKS = 4
_HEADING = re.compile(r"(?:Implement the following plan:)?\s{0,9}# (.+)")
_TAG = re.compile(r"</?[a-z]{2,20}_[a-z_]{2,40}>")
_ERRAND = re.compile(r"/(?:model|effort|rename|resume|compact|config|plugin|add-dir|mcp|color|fast|cd|export)\b")
_ONLY_ATTACHED = re.compile(r"(?:\[\w+(?: #\d+)?\] ?)+")  # what stands for images or documents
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
    withdrawn = withdrawn_among(db, [(file.id, file.facts) for file in files])
    given = _given_title(db, files, withdrawn) if messages else ""
    numbering = number_turns(db, [file.id for file in files if not file.facts.agent])
    opening_first = sorted(files, key=lambda file: file.id != numbering.opening_file)
    summary = {
        "title": given or _title_from_prompts(db, opening_first, withdrawn),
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


def _given_title(db: sqlite3.Connection, files: list[_File], withdrawn: set[TurnInFile]) -> str:
    """The best kind of title counts, and of that kind the latest transcript's. Agents make theirs from turn 1."""
    files = [file for file in reversed(files) if not file.blanked]
    titles = [file.side_title for file in files]
    titles += [file.facts.custom_title for file in files]
    titles += [file.facts.auto_title for file in files if (file.id, 1) not in withdrawn]
    if not any(titles):
        titles += _captions(db, files, withdrawn)
    return one_line(next(filter(None, titles), ""), _GIVEN_TITLE_CHARS)


def _captions(db: sqlite3.Connection, files: list[_File], withdrawn: set[TurnInFile]) -> Iterator[str]:
    """The titles that any transcript gives to a record of these, in a turn that still stands."""
    if not db.execute("SELECT 1 FROM captions").fetchone():
        return
    query = "SELECT title, time FROM anchors JOIN captions USING (key) WHERE anchors.file = ? ORDER BY time DESC, title"
    turn_at = "SELECT file, max(turn) FROM blocks WHERE file = ? AND time <= ?"
    for file in files:
        for title, time in db.execute(query, (file.id,)).fetchall():
            was_withdrawn = withdrawn and db.execute(turn_at, (file.id, time)).fetchone() in withdrawn
            if not was_withdrawn and not title.startswith(_NO_TITLE):
                yield title


def _title_from_prompts(db: sqlite3.Connection, files: list[_File], withdrawn: set[TurnInFile]) -> str:
    """The first prompt that says something: `hi` and `/model opus` count only if nothing better comes soon."""
    weak = []
    for first in _opening_messages(db, files, withdrawn):
        title = _headline(first.text)
        if first.kind in (Kind.PROMPT, Kind.REMARK) and _says_something(title):
            return title
        weak.append(title)
    fallbacks = [] if withdrawn else [file.facts.fallback_title for file in files]
    return next(filter(None, [*fallbacks, *weak]), "(untitled)")


def _says_something(title: str) -> bool:
    return len(title) >= _SHORTEST_TITLE and not _ERRAND.match(title) and not _ONLY_ATTACHED.fullmatch(title)


def _opening_messages(db: sqlite3.Connection, files: list[_File], withdrawn: set[TurnInFile]) -> Iterator[Message]:
    """The first message of each of the first few blocks that still stand."""
    query = "SELECT inherited_mask, payload FROM blocks JOIN contents ON block = id WHERE file = ? AND messages"
    query += f" AND NOT turn {AMONG} ORDER BY seq LIMIT ?"
    for file in files:
        left_out = as_list(turn for its_file, turn in withdrawn if its_file == file.id)
        for mask, payload in db.execute(query, (file.id, left_out, _OPENING_BLOCKS)).fetchall():
            said = [
                message
                for message in blanked(unpack(payload), mask)
                if message.text and message.kind is not Kind.LOOKUP
            ]
            yield from said[:1]


def _headline(prompt: str) -> str:
    heading = _HEADING.match(prompt)
    return gist(_TAG.sub("", heading[1] if heading else prompt[:1000]), _TITLE_CHARS)
