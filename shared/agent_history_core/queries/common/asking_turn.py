"""The turn that is asking, which would otherwise be its own best hit."""

import sqlite3
import time

from agent_history_core.caller import Caller
from agent_history_core.extract import terms
from agent_history_core.queries.common.history import History

_UNANSWERED_SECONDS = 600  # an older call was left by an agent that died, and hides nothing


def is_call_unwritten(db: sqlite3.Connection, caller: Caller) -> bool:
    """Whether the caller named its call, and a transcript in use may be about to record it."""
    if not caller.tool_use_id or db.execute("SELECT 1 FROM lookups WHERE call = ?", (caller.tool_use_id,)).fetchone():
        return False
    in_use = "SELECT 1 FROM files WHERE source = 'claude' AND messages AND modified > ?"
    return db.execute(in_use, (time.time() - _UNANSWERED_SECONDS,)).fetchone() is not None


def asking_blocks(history: History, caller: Caller, query: str) -> set[int]:
    db, words = history.db, None
    turns = set()
    for call, text, file, turn, modified in db.execute(
        "SELECT call, text, file, turn, modified FROM lookups CROSS JOIN blocks b ON b.id = block"
        " CROSS JOIN files f ON f.id = file WHERE turn = (SELECT max(turn) FROM blocks WHERE file = f.id) OR call = ?",
        (caller.tool_use_id,),
    ):
        words = words or set(terms.query_words(query[:1000])[:20])
        recent = time.time() - modified < _UNANSWERED_SECONDS
        if (call and call == caller.tool_use_id) or (
            recent and words <= set(terms.query_words(text.replace("\\n", " ")))
        ):
            turns.add((file, turn))
    if caller.thread_id:
        turns.update(
            db.execute(
                "SELECT f.id, (SELECT max(turn) FROM blocks WHERE file = f.id) FROM files f WHERE NOT f.archived AND"
                " (agent = ?1 OR (agent = '' AND session IN (SELECT id FROM sessions WHERE sid = ?1)))"
                " ORDER BY born DESC LIMIT 1",
                (caller.thread_id,),
            )
        )
    blocks = [ref for file, turn in turns for ref in history.turn(file, turn)]
    parents = {(parent.file, parent.turn) for ref in blocks[:1] if ref.agent and (parent := history.parent(ref))}
    return {ref.id for ref in blocks} | {ref.id for file, turn in parents for ref in history.turn(file, turn)}
