"""get_session: a session's turns or its outline, a page at a time."""

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError, UsageError
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common import named_session
from agent_history_core.queries.common.cursor import Cursor
from agent_history_core.queries.common.history import History, listed_fields
from agent_history_core.queries.transcript.outline import Outline, cursor_start
from agent_history_core.queries.transcript.page import Page
from agent_history_core.queries.transcript.run import Run
from agent_history_core.queries.transcript.steps import Steps
from agent_history_core.queries.transcript.types import GetSession, SessionResult
from agent_history_core.system import limits

_LISTED_AGENTS = 100


def get_session(history: History, request: GetSession, caller: Caller) -> SessionResult:
    if request.outline and request.steps:
        raise UsageError("outline and steps do not go together")
    session, named_agent = named_session.resolve(history, request.session_id, caller)
    outline_start = cursor_start(request.cursor)
    start, agents = outline_start or _start(request), history.snapshot.subagent_runs(session.id)
    agent = _agent(session, agents, request.agent_id.removeprefix("agent-") or start.agent or named_agent)
    run = Run(history, session, agent)
    start = _within(start._replace(agent=agent), run.numbers, request, session)
    numbers = [number for number in run.numbers if number >= start.turn]
    room = min(request.max_chars, limits.REPLY_BYTES // 8)
    page: Outline | Steps | Page
    if request.outline or outline_start:
        page = Outline(history, room, agent, len(numbers))
    elif request.steps:
        page = Steps(history, room, start, run)
        numbers = numbers if request.turn is None or agent else numbers[:1]
    else:
        page = Page(history, room, start)
        numbers = numbers[:1] if start.detailed and not agent else numbers
    for number, blocks in run.turns(numbers):
        if not page.add(number, blocks):
            break
    for turn in page.turns if isinstance(page, Outline) else ():
        turn.subagents = [launch.described() for launch in run.launches(turn.turn)]
    return SessionResult(
        **listed_fields(session),
        turns=page.turns,
        next=str(page.next) if page.next else None,
        resume=history.resume(session),
        agent_id=agent or None,
        agents=agents[:_LISTED_AGENTS],
        outline=isinstance(page, Outline),
    )


def _start(request: GetSession) -> Cursor:
    if request.cursor:
        return Cursor.parse(request.cursor)
    return Cursor(1, detailed=False) if request.turn is None else Cursor(request.turn)


def _within(start: Cursor, numbers: list[int], request: GetSession, session: SessionRow) -> Cursor:
    """The start, with a turn that is there. A negative turn counts back from the last."""
    if start.turn in numbers or (request.turn is None and not request.cursor):
        return start
    if -len(numbers) <= start.turn < 0:
        return start._replace(turn=numbers[start.turn])
    reads_on = request.cursor and (request.outline or request.steps)
    if reads_on and numbers and 0 < start.turn < numbers[-1]:  # a turn is missing once it is forgotten
        return start
    if start.agent and start.turn > 0 and not request.cursor:  # the turn that a hit names is the parent's
        return start._replace(turn=numbers[0])
    counting = ". The first turn is 1, and the last is -1" if start.turn <= 0 else ""
    raise HistoryError(f"session {session.sid} has no turn {start.turn}; it has {len(numbers)}{counting}")


def _agent(session: SessionRow, agents: list[str], wanted: str) -> str:
    """The subagent run to read; empty for the session's own transcript."""
    if not wanted:
        own_transcript_is_gone = not session.turns and bool(agents)
        return agents[0] if own_transcript_is_gone else ""
    start = wanted.removesuffix("…")  # a long id is printed without its end
    names = sorted(name for name in agents if name.startswith(start))
    if len(names) > 1 and start != wanted:
        raise HistoryError(f"several subagent runs begin with {start[:80]!r}: {', '.join(names[:_LISTED_AGENTS])}")
    if names:
        return names[0]
    raise HistoryError(f"session {session.sid} has no subagent run {wanted[:80]!r}")
