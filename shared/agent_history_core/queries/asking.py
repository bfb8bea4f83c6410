"""The turn that is asking, which would otherwise be its own best hit."""

import time

from agent_history_core.caller import Caller
from agent_history_core.extract import terms
from agent_history_core.queries.history import History

_UNANSWERED_SECONDS = 600  # an older call was left by an agent that died, and hides nothing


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
    return {ref.id for file, turn in turns for ref in history.turn(file, turn)}
