"""Summing up a session from its files: title, project, times and turn numbers."""

import re
import sqlite3
from typing import NamedTuple

import msgspec

from agent_history_core.extract import terms
from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.blocks import blanked, unpack
from agent_history_core.sources.events import Facts, Kind

_TITLE_CHARS = 90
_HEADING = re.compile(r"(?:Implement the following plan:)?\s{0,9}# (.+)")
_TAG = re.compile(r"</?[a-z]{2,20}_[a-z_]{2,40}>")
_ERRAND = re.compile(r"/(?:model|effort|rename|resume|compact|config|plugin|add-dir|mcp|color|fast|cd|export)\b")
_NO_TITLE = ("API Error", "Invalid API key", "No prompt")
decode_facts = msgspec.msgpack.Decoder(Facts).decode


class _File(NamedTuple):
    id: int
    facts: Facts
    name: str
    inherits: str
    blanked: int
    messages: int


def sum_up(db: sqlite3.Connection, session: int) -> None:
    count, messages, subagents, archived, live = db.execute(
        "SELECT count(*), sum(messages), count(DISTINCT CASE WHEN messages THEN nullif(agent, '') END),"
        " max(archived AND messages), max(NOT archived AND agent = '') FROM files WHERE session = ?",
        (session,),
    ).fetchone()
    if not count:
        db.execute("DELETE FROM sessions WHERE id = ?", (session,))
        _index_title(db, session, "")
        return
    files = _own_files(db, session)
    started, updated = db.execute(
        "SELECT min((SELECT started FROM blocks WHERE file = f.id AND messages AND started ORDER BY seq LIMIT 1)),"
        " max((SELECT ended FROM blocks WHERE file = f.id AND messages ORDER BY seq DESC LIMIT 1))"
        " FROM files f WHERE session = ?",
        (session,),
    ).fetchone()
    given = _given_title(db, files) if messages else ""
    _index_title(db, session, given)
    db.execute(
        "UPDATE sessions SET title = ?, project = ?, branch = ?, forked_from = ?, started = ?, updated = ?,"
        " messages = ?, turns = ?, subagents = ?, archived = ?, live = ? WHERE id = ?",
        (
            given or _title_from_prompts(db, files),
            next((file.facts.cwd for file in files if file.facts.cwd), ""),
            files[-1].facts.branch,
            files[0].facts.forked_from or files[0].inherits,
            started or 0,
            updated or 0,
            messages,
            _number_turns(db, files),
            subagents,
            archived,
            live,
            session,
        ),
    )


def _own_files(db: sqlite3.Connection, session: int) -> list[_File]:
    """The session's own transcripts, oldest first; if they are gone, its first subagent's."""
    select = "SELECT id, facts, name, inherits, blanked, messages FROM files WHERE session = ? AND {} ORDER BY {}"
    rows = db.execute(select.format("agent = ''", "born, archived DESC, path"), (session,)).fetchall()
    if not any(row[5] for row in rows):
        rows += db.execute(select.format("agent != ''", "messages = 0, born, agent LIMIT 1"), (session,))
    return [_File(row[0], decode_facts(row[1]), *row[2:]) for row in rows]


def _number_turns(db: sqlite3.Connection, files: list[_File]) -> int:
    """Number from 1 across the files, leaving out the turns that a fork inherited."""
    total = 0
    for file in files:
        edge = "(SELECT turn FROM blocks WHERE file = ?1 AND messages ORDER BY seq {} LIMIT 1)"
        first, last = db.execute(f"SELECT {edge.format('')}, {edge.format('DESC')}", (file.id,)).fetchone()
        if first is not None and not file.facts.agent:
            db.execute(
                "UPDATE files SET turn_base = ?1 WHERE id = ?2 AND turn_base != ?1", (total + 1 - first, file.id)
            )
            total += last - first + 1
    return total


def _given_title(db: sqlite3.Connection, files: list[_File]) -> str:
    files = [file for file in reversed(files) if not file.blanked]
    titles = [file.name for file in files] + [f.facts.custom_title for f in files] + [f.facts.auto_title for f in files]
    for file in [] if any(titles) or not db.execute("SELECT 1 FROM captions").fetchone() else files:
        rows = db.execute(
            "SELECT title FROM anchors a JOIN captions c USING (key) WHERE a.file = ? ORDER BY time DESC, title",
            (file.id,),
        )
        titles += [title for (title,) in rows if not title.startswith(_NO_TITLE)]
    return one_line(next(filter(None, titles), ""), 200)


def _title_from_prompts(db: sqlite3.Connection, files: list[_File]) -> str:
    """The first prompt that says something: `hi` and `/model opus` count only if nothing better comes soon."""
    weak = []
    for file in files:
        opening = "SELECT skip, payload FROM blocks JOIN contents ON block = id WHERE file = ? AND messages"
        for skip, payload in db.execute(opening + " ORDER BY seq LIMIT 4", (file.id,)):
            first = next((m for m in blanked(unpack(payload), skip) if m.text and m.kind is not Kind.LOOKUP), None)
            title = _headline(first.text) if first else ""
            if first and first.kind in (Kind.PROMPT, Kind.REMARK) and len(title) > 7 and not _ERRAND.match(title):
                return title
            weak.append(title)
    return next(filter(None, [*(file.facts.fallback_title for file in files), *weak]), "(untitled)")


def _headline(prompt: str) -> str:
    heading = _HEADING.match(prompt)
    return gist(_TAG.sub("", heading[1] if heading else prompt[:1000]), _TITLE_CHARS)


def _index_title(db: sqlite3.Connection, session: int, title: str) -> None:
    text = " ".join(terms.terms(terms.tokens(title)).split())
    old = db.execute("SELECT terms FROM titles WHERE rowid = ?", (session,)).fetchone()
    if old and old[0] != text:
        db.execute("DELETE FROM titles WHERE rowid = ?", (session,))
    if text and (not old or old[0] != text):
        db.execute("INSERT INTO titles (rowid, terms) VALUES (?, ?)", (session, text))
