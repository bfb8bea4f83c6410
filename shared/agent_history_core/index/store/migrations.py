"""From each version of the stored tables to the next. A migration never changes once it is released."""

import sqlite3
from collections.abc import Callable

import msgspec

from agent_history_core.index.store.schema import statements

_FROM_1 = """
ALTER TABLE sessions ADD COLUMN titled INT NOT NULL DEFAULT 0;
UPDATE sessions SET titled = id IN (SELECT rowid FROM titles);
ALTER TABLE files RENAME COLUMN signature TO revision;
ALTER TABLE files RENAME COLUMN offset TO bytes_read;
ALTER TABLE files RENAME COLUMN name TO side_title;
ALTER TABLE files ADD COLUMN token INT NOT NULL DEFAULT 0;
ALTER TABLE files ADD COLUMN source_version INT NOT NULL DEFAULT 1;
-- The archive noted each copy's offset where it now notes the token, so its copies still count as up to date.
UPDATE files SET token = bytes_read;
ALTER TABLE checkpoints RENAME COLUMN data TO cursor;
ALTER TABLE checkpoints ADD COLUMN position BLOB NOT NULL DEFAULT x'90';
ALTER TABLE side_files RENAME COLUMN signature TO revision;
DROP INDEX blocks_by_lead;
ALTER TABLE blocks RENAME COLUMN lead TO turn_key;
ALTER TABLE blocks RENAME COLUMN skip TO inherited_mask;
ALTER TABLE blocks RENAME COLUMN echo TO only_consulted;
ALTER TABLE blocks ADD COLUMN digest INT;
ALTER TABLE blocks ADD COLUMN turn_shift INT NOT NULL DEFAULT 0;
CREATE INDEX shifted_blocks ON blocks (file) WHERE turn_shift != 0;
CREATE INDEX blocks_by_turn_key ON blocks (turn_key, file, turn);
ALTER TABLE contents RENAME COLUMN chain TO message_hashes;
INSERT INTO meta VALUES (
    'projections', '{"commands":1,"edits":1,"entities":1,"open_calls":1,"text":1,"titles":1,"vocabulary":1}'
);
"""

# A server of 0.1.0 that is still running would now only say "upgrade", to someone who just has. It reads the version
# from SQLite's table `pragma_user_version`, and shows any error that this gives. So a view of that name, which fails
# with a text of our choice, has it ask for a restart. Later releases read `PRAGMA user_version`, which no view hides.
_ASK_0_1_0_TO_RESTART = """
CREATE VIEW pragma_user_version AS SELECT json_extract(
    '{}', 'a later release wrote this index. Restart this agent, or upgrade agent-history-mcp if that does not help'
) AS user_version"""


def _from_1(db: sqlite3.Connection) -> None:
    statements(db, _FROM_1 + _ASK_0_1_0_TO_RESTART)
    for file, stored in db.execute("SELECT file, cursor FROM checkpoints").fetchall():
        cursor = msgspec.msgpack.decode(stored)
        position = cursor.pop("position")
        db.execute(
            "UPDATE checkpoints SET cursor = ?, position = ? WHERE file = ?",
            (msgspec.msgpack.encode(cursor), msgspec.msgpack.encode(position), file),
        )


_FROM_2 = """
ALTER TABLE sessions ADD COLUMN machine_run INT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN imported_from TEXT NOT NULL DEFAULT '';
ALTER TABLE blocks ADD COLUMN folder TEXT NOT NULL DEFAULT '';
CREATE INDEX blocks_elsewhere ON blocks (folder, file) WHERE folder != '';
CREATE TABLE worktrees (folder TEXT PRIMARY KEY, home TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE exclusions (source TEXT, sid TEXT, folder TEXT, PRIMARY KEY (sid, source, folder)) WITHOUT ROWID"""


def _from_2(db: sqlite3.Connection) -> None:
    statements(db, _FROM_2)


MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _from_1, 2: _from_2}
