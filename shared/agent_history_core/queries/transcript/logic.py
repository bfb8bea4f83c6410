"""get_session: a session's turns, a page at a time."""

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError
from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common.cursor import Cursor
from agent_history_core.queries.common.history import History, listed_fields
from agent_history_core.queries.transcript.page import Page
from agent_history_core.queries.transcript.types import GetSession, SessionResult
from agent_history_core.system import limits

_LISTED_AGENTS = 100


def get_session(history: History, request: GetSession, caller: Caller) -> SessionResult:
    session, named_agent = history.find(request.session_id)
    start, agents = _start(request), history.snapshot.subagent_runs(session.id)
    agent = _agent(session, agents, request.agent_id.removeprefix("agent-") or start.agent or named_agent)
    turns = _turns(history, session, agent)
    if start.turn not in turns and agent and not request.cursor:  # the turn that a hit names is the parent's
        start = start._replace(turn=min(turns))
    elif start.turn not in turns and (request.turn is not None or request.cursor):
        raise HistoryError(f"session {session.sid} has no turn {start.turn}; it has {len(turns)}")
    is_one_turn = start.detailed and not agent
    page = Page(history, min(request.max_chars, limits.REPLY_BYTES // 8), start._replace(agent=agent))
    for number in [start.turn] if is_one_turn else [number for number in turns if number >= start.turn]:
        if not page.add(number, turns[number]):
            break
    return SessionResult(
        **listed_fields(session),
        turns=page.turns,
        next=str(page.next) if page.next else None,
        resume=history.resume(session),
        agent_id=agent or None,
        agents=agents[:_LISTED_AGENTS],
    )


def _start(request: GetSession) -> Cursor:
    if request.cursor:
        return Cursor.parse(request.cursor)
    return Cursor(1, detailed=False) if request.turn is None else Cursor(request.turn)


def _agent(session: SessionRow, agents: list[str], wanted: str) -> str:
    """The subagent run to read; empty for the session's own transcript."""
    if not wanted:
        own_transcript_is_gone = not session.turns and bool(agents)
        return agents[0] if own_transcript_is_gone else ""
    for name in sorted(agents):
        if name.startswith(wanted):
            return name
    raise HistoryError(f"session {session.sid} has no subagent run {wanted[:80]!r}")


def _turns(history: History, session: SessionRow, agent: str) -> dict[int, list[BlockRef]]:
    turns: dict[int, list[BlockRef]] = {}
    for ref in sorted(history.snapshot.blocks_of_run(session.id, agent), key=lambda ref: (ref.session_turn, ref.seq)):
        turns.setdefault(ref.session_turn, []).append(ref)
    return turns
