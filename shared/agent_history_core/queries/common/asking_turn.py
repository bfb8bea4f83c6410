"""The turn that is asking, which would otherwise be its own best hit."""

import time

from agent_history_core.caller import Caller
from agent_history_core.extract import terms
from agent_history_core.index.projections import open_calls
from agent_history_core.index.projections.open_calls import OpenCall
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.history import History
from agent_history_core.sources import SPECS

_UNANSWERED_SECONDS = 600  # an older call was left by an agent that died, and hides nothing


def is_call_unwritten(snapshot: Snapshot, caller: Caller) -> bool:
    """Whether the caller named its call, and a transcript in use may be about to record it."""
    if not caller.tool_use_id or open_calls.has_call(snapshot, caller.tool_use_id):
        return False
    naming_their_calls = [spec.name for spec in SPECS.values() if spec.call_id_key]
    return snapshot.has_written_since(naming_their_calls, time.time() - _UNANSWERED_SECONDS)


def asking_blocks(history: History, caller: Caller, query: str) -> set[int]:
    """The asking turn's blocks. If a subagent asks, also those of the turn that started it."""
    snapshot = history.snapshot
    calls = open_calls.in_last_turns(snapshot, or_call=caller.tool_use_id)
    turns = {(call.file, call.turn) for call in calls if _is_asking(call, caller, query)}
    if caller.thread_id and (last := snapshot.last_turn(caller.thread_id)):
        turns.add(last)
    blocks = [ref for file, turn in turns for ref in history.turn(file, turn)]
    if blocks and blocks[0].agent and (parent := history.parent(blocks[0])):
        blocks += history.turn(parent.file, parent.turn)
    return {ref.id for ref in blocks}


def named_session(snapshot: Snapshot, caller: Caller) -> int | None:
    """The session of the thread or of the call that the caller names, if the index has it."""
    if caller.thread_id and (last := snapshot.last_turn(caller.thread_id)):
        return snapshot.session_of(last[0])
    calls = open_calls.in_last_turns(snapshot, or_call=caller.tool_use_id) if caller.tool_use_id else []
    return next((snapshot.session_of(call.file) for call in calls if call.call == caller.tool_use_id), None)


def calling_sessions(snapshot: Snapshot) -> list[tuple[int, str]]:
    """Each session with a call to this product under way, and that call's arguments."""
    calls = open_calls.in_last_turns(snapshot, or_call="")
    return [(snapshot.session_of(call.file), call.text) for call in calls if _is_recent(call)]


def _is_recent(call: OpenCall) -> bool:
    return abs(time.time() - call.modified) < _UNANSWERED_SECONDS


def _is_asking(call: OpenCall, caller: Caller, query: str) -> bool:
    """The caller named this call, or it is recent and holds the query's words."""
    if call.call and call.call == caller.tool_use_id:
        return True
    if not _is_recent(call):
        return False
    return set(terms.query_words(query[:1000])[:20]) <= set(terms.query_words(call.text.replace("\\n", " ")))
