"""The index's tables and versions, and how a message's place is packed into an FTS rowid."""

from enum import IntEnum

APPLICATION_ID = 0x41484D49  # "AHMI"
VERSION = 1  # the stored tables. Raise it together with a migration in `MIGRATIONS`.
DERIVATION = 1  # the parsers, redaction and derived tables. Raising it re-reads every file.
MIGRATIONS: dict[int, str] = {}  # from a version, the script that leads to the next

STORED = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY, source TEXT NOT NULL, sid TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '', project TEXT NOT NULL DEFAULT '', branch TEXT NOT NULL DEFAULT '',
    forked_from TEXT NOT NULL DEFAULT '', started INT NOT NULL DEFAULT 0, updated INT NOT NULL DEFAULT 0,
    messages INT NOT NULL DEFAULT 0, turns INT NOT NULL DEFAULT 0, subagents INT NOT NULL DEFAULT 0,
    archived INT NOT NULL DEFAULT 0,  -- some of it is left only in the archive
    live INT NOT NULL DEFAULT 0,      -- its own transcript exists
    UNIQUE (sid, source)
);
CREATE INDEX sessions_by_project ON sessions (project);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, home BLOB NOT NULL, source TEXT NOT NULL,
    signature TEXT NOT NULL DEFAULT '',  -- its stat when it was last read to the end
    generation TEXT NOT NULL DEFAULT '', -- new each time that it is read from the start
    offset INT NOT NULL DEFAULT 0, modified INT NOT NULL DEFAULT 0,
    stale INT NOT NULL DEFAULT 0, archived INT NOT NULL DEFAULT 0, omitted INT NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT '', failures INT NOT NULL DEFAULT 0, retry INT NOT NULL DEFAULT 0,
    session INT, agent TEXT NOT NULL DEFAULT '', born INT NOT NULL DEFAULT 0,
    name TEXT NOT NULL DEFAULT '',       -- its title in a side file
    shared INT NOT NULL DEFAULT 0, inherits TEXT NOT NULL DEFAULT '', blanked INT NOT NULL DEFAULT 0,
    withheld INT NOT NULL DEFAULT 0,     -- it holds a title for a forgotten session
    messages INT NOT NULL DEFAULT 0,
    turn_base INT NOT NULL DEFAULT 0,    -- added to a block's turn, gives the turn's number in the session
    facts BLOB NOT NULL DEFAULT x'80'
);
CREATE INDEX files_by_session ON files (session, agent);
CREATE TABLE checkpoints (file INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE side_files (path BLOB PRIMARY KEY, signature TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY, file INT NOT NULL, seq INT NOT NULL, turn INT NOT NULL, lead INT NOT NULL,
    time INT NOT NULL, branch TEXT NOT NULL,
    skip INT,  -- a bit for each message that is credited to another file; NULL while it is not indexed
    messages INT NOT NULL DEFAULT 0, started INT NOT NULL DEFAULT 0, ended INT NOT NULL DEFAULT 0,
    echo INT NOT NULL DEFAULT 0,  -- it consulted this product and changed nothing
    UNIQUE (file, seq)
);
CREATE INDEX blocks_by_lead ON blocks (lead, file, turn);
CREATE INDEX blocks_by_turn ON blocks (file, turn);
CREATE TABLE contents (block INTEGER PRIMARY KEY, chain BLOB NOT NULL, cwd TEXT NOT NULL, payload BLOB NOT NULL);
CREATE TABLE anchors (file INT, key INT, time INT NOT NULL, PRIMARY KEY (file, key)) WITHOUT ROWID;
CREATE INDEX anchors_by_key ON anchors (key);
CREATE TABLE captions (key INT, file INT, title TEXT NOT NULL, PRIMARY KEY (key, file)) WITHOUT ROWID;
CREATE INDEX captions_by_file ON captions (file);
"""

# All of these follow from `contents` and `sessions`, so they can be dropped and made again.
TEXT_TABLES = ("passages", "readings")
DERIVED_TABLES = (*TEXT_TABLES, "titles", "words", "entities", "mentions", "edits", "steps", "lookups")
DERIVED = """
CREATE VIRTUAL TABLE passages USING fts5 (terms, content='', columnsize=0, tokenize="ascii tokenchars '_'");
INSERT INTO passages (passages, rank) VALUES ('hashsize', 16000000);
-- Files that the agent read: over half of the text, and seldom the answer. They keep no word order.
CREATE VIRTUAL TABLE readings USING fts5 (terms, content='', columnsize=0, detail=none, tokenize=ascii);
INSERT INTO readings (readings, rank) VALUES ('hashsize', 16000000);
CREATE VIRTUAL TABLE titles USING fts5 (terms, tokenize=ascii);
CREATE TABLE words (length INT, word TEXT, uses INT NOT NULL, PRIMARY KEY (length, word)) WITHOUT ROWID;
CREATE TABLE entities (id INTEGER PRIMARY KEY, name TEXT NOT NULL, blocks INT NOT NULL);
CREATE TABLE mentions (
    block INT, entity INT,
    messages INT NOT NULL,  -- a bit for each of the block's messages that mentions it
    PRIMARY KEY (block, entity)
) WITHOUT ROWID;
CREATE INDEX mentions_by_entity ON mentions (entity);
CREATE TABLE edits (
    block INT, position INT, name TEXT NOT NULL, path TEXT NOT NULL, action TEXT NOT NULL, time INT NOT NULL,
    PRIMARY KEY (block, position)
) WITHOUT ROWID;
CREATE INDEX edits_by_name ON edits (name);
CREATE TABLE steps (
    block INT, position INT, name TEXT NOT NULL, command TEXT NOT NULL, error TEXT NOT NULL,
    PRIMARY KEY (block, position)
) WITHOUT ROWID;
CREATE TABLE lookups (block INT, call TEXT, text TEXT NOT NULL, PRIMARY KEY (block, call)) WITHOUT ROWID;
"""


class Field(IntEnum):
    """What a passage is. A message's text and its output are separate passages."""

    PROMPT = 0
    ANSWER = 1
    NOTE = 2
    COMMAND = 3
    CHANGE = 4  # an edit, or a tool's input
    FAILURE = 5
    OUTPUT = 6
    READING = 7  # a file or listing that the agent looked at


# A passage's rowid is block | message (6 bits) | is output (1) | field (3) | length class (5). Ranking thus needs
# only the rowids in a posting list, and never FTS5's own bm25(), which costs ten times as much for each match.
BLOCK_SHIFT = 15
MESSAGE_SHIFT = 9
OUTPUT_BIT = 1 << 8
FIELD_SHIFT = 5
STEPS_PER_COMMAND = 16  # a step's position is its message's times this, plus its place in the command line
STRESSED = "_"  # marks a term that a prompt, answer or note holds more than once


def length_class(tokens: int) -> int:
    """Twice the binary logarithm, rounded down."""
    return min(31, (tokens * tokens).bit_length() - 1)


def slot(message: int, is_output: bool, field: Field, tokens: int) -> int:
    return message << MESSAGE_SHIFT | is_output * OUTPUT_BIT | field << FIELD_SHIFT | length_class(tokens)


def field_of(rowid: int) -> int:
    return rowid % 256 >> FIELD_SHIFT
