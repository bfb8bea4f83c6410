"""The index's stored tables and its versions. The derived tables belong to the projections."""

import re
import sqlite3

APPLICATION_ID = 0x41484D49  # "AHMI"
VERSION = 3  # the stored tables. Raise it together with a migration in `migrations.py`.
DERIVATION = 3  # how events become blocks, redaction included. Raising it reads every agent's history again.

# A row of `files` is a transcript: a file, or one session in a database.
STORED = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY, source TEXT NOT NULL, sid TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '', project TEXT NOT NULL DEFAULT '', branch TEXT NOT NULL DEFAULT '',
    forked_from TEXT NOT NULL DEFAULT '', started INT NOT NULL DEFAULT 0, updated INT NOT NULL DEFAULT 0,
    messages INT NOT NULL DEFAULT 0, turns INT NOT NULL DEFAULT 0, subagents INT NOT NULL DEFAULT 0,
    archived INT NOT NULL DEFAULT 0,  -- some of it is left only in the archive
    live INT NOT NULL DEFAULT 0,      -- its own transcript exists
    titled INT NOT NULL DEFAULT 0,    -- its title was given, and not made from a prompt
    machine_run INT NOT NULL DEFAULT 0, imported_from TEXT NOT NULL DEFAULT '',  -- see `Facts`
    UNIQUE (sid, source)
);
CREATE INDEX sessions_by_project ON sessions (project);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, home BLOB NOT NULL, source TEXT NOT NULL,
    revision TEXT NOT NULL DEFAULT '',    -- when it was last read to the end
    generation TEXT NOT NULL DEFAULT '',  -- names its copy in the archive; new each time that it loses a message
    bytes_read INT NOT NULL DEFAULT 0,    -- that a further reading can skip
    modified INT NOT NULL DEFAULT 0,
    stale INT NOT NULL DEFAULT 0,         -- it must be read from its start
    archived INT NOT NULL DEFAULT 0, omitted INT NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT '', failures INT NOT NULL DEFAULT 0, retry INT NOT NULL DEFAULT 0,
    session INT, agent TEXT NOT NULL DEFAULT '', born INT NOT NULL DEFAULT 0,
    side_title TEXT NOT NULL DEFAULT '',  -- its title in a title file
    shared INT NOT NULL DEFAULT 0,        -- another transcript holds some of its turns
    inherits TEXT NOT NULL DEFAULT '',    -- the session that its first turn is credited to
    blanked INT NOT NULL DEFAULT 0,       -- it had copies of a forgotten session's messages
    withheld INT NOT NULL DEFAULT 0,      -- it holds a title for a forgotten session
    messages INT NOT NULL DEFAULT 0,
    turn_base INT NOT NULL DEFAULT 0,     -- see turn_numbers.py
    facts BLOB NOT NULL DEFAULT x'80',
    token INT NOT NULL DEFAULT 0,         -- of the last slice that was written
    source_version INT NOT NULL DEFAULT 1
);
CREATE INDEX files_by_session ON files (session, agent);
CREATE TABLE checkpoints (file INTEGER PRIMARY KEY, cursor BLOB NOT NULL, position BLOB NOT NULL DEFAULT x'90');
CREATE TABLE side_files (path BLOB PRIMARY KEY, revision TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY, file INT NOT NULL, seq INT NOT NULL, turn INT NOT NULL, turn_key INT NOT NULL,
    time INT NOT NULL, branch TEXT NOT NULL,
    inherited_mask INT,  -- the messages that are credited to another transcript; NULL while it is in no projection
    messages INT NOT NULL DEFAULT 0, started INT NOT NULL DEFAULT 0, ended INT NOT NULL DEFAULT 0,
    only_consulted INT NOT NULL DEFAULT 0,  -- it called this product and changed nothing
    digest INT,                             -- NULL if it was stored before there were any
    turn_shift INT NOT NULL DEFAULT 0,      -- see turn_numbers.py
    folder TEXT NOT NULL DEFAULT '',        -- where it took place, if that is outside its transcript's first folder
    UNIQUE (file, seq)
);
CREATE INDEX blocks_elsewhere ON blocks (folder, file) WHERE folder != '';
CREATE INDEX shifted_blocks ON blocks (file) WHERE turn_shift != 0;
CREATE INDEX blocks_by_turn_key ON blocks (turn_key, file, turn);
CREATE INDEX blocks_by_turn ON blocks (file, turn);
CREATE TABLE contents (
    block INTEGER PRIMARY KEY, message_hashes BLOB NOT NULL, cwd TEXT NOT NULL, payload BLOB NOT NULL
);
CREATE TABLE anchors (file INT, key INT, time INT NOT NULL, PRIMARY KEY (file, key)) WITHOUT ROWID;
CREATE INDEX anchors_by_key ON anchors (key);
CREATE TABLE captions (key INT, file INT, title TEXT NOT NULL, PRIMARY KEY (key, file)) WITHOUT ROWID;
CREATE INDEX captions_by_file ON captions (file);
CREATE TABLE worktrees (folder TEXT PRIMARY KEY, home TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE exclusions (source TEXT, sid TEXT, folder TEXT, PRIMARY KEY (sid, source, folder)) WITHOUT ROWID;
"""
STORED_TABLES = re.findall(r"CREATE TABLE (\w+)", STORED)


def statements(db: sqlite3.Connection, script: str) -> None:
    """Run a script inside the open transaction, which `executescript` would commit."""
    for statement in script.split(";\n"):
        db.execute(statement)
