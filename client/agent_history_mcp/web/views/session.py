"""A session, a stretch at a time, with its outline and its hand-off.

A page may begin anywhere. What lies before and after is a link, which the page's script replaces as it comes into view.
"""

from msgspec.structs import replace

from agent_history_core.errors import HistoryError
from agent_history_core.queries.common.cursor import Cursor
from agent_history_core.queries.common.style import Style
from agent_history_core.queries.handoff import text as handoff_text
from agent_history_core.queries.handoff.types import HandoffResult
from agent_history_core.queries.transcript.types import SessionResult, Turn
from agent_history_mcp.web.addresses import session_url
from agent_history_mcp.web.visit import Page, Visit

_STRETCH_CHARS = 40_000
_TURNS_BACK = 4  # loaded at once when scrolling up
_OUTLINE_CHARS = 10_000
_OUTLINE_TURNS_BACK = 30
_SMALLEST_PAGE = 100
_TURN_CHARS = 5_000_000


def session(visit: Visit) -> Page:
    """From `turn` or from the message `at` on. A part that fills a gap has the message `until` which it ends before."""
    start, until = _start(visit), visit.text("until")
    result = _show(visit, steps=True, cursor=str(start) if start else "", max_chars=_STRETCH_CHARS)
    end = Cursor.parse(until) if until else None
    turns = _before(end, result.turns) if end else result.turns
    is_complete = not result.next or (end is not None and Cursor.parse(result.next).in_time >= end.in_time)
    values = {
        "result": result,
        "turns": turns,
        "target": turns[0].steps[0].cursor if turns and visit.text("at") and not visit.is_part else "",
        "earlier": "" if not start or visit.text("goes_on") else _earlier(result, start),
        "later": "" if is_complete else session_url(result.session_id, at=result.next, until=until, goes_on=1),
        "outline_from": _outline_from(start.turn if start else 1),
    }
    return Page("session.html", values)


def _start(visit: Visit) -> Cursor | None:
    if visit.text("at"):
        return Cursor.parse(visit.text("at"))
    turn = visit.number("turn")
    return Cursor(turn) if turn else None


def _show(visit: Visit, **arguments: object) -> SessionResult:
    return visit.ask(SessionResult, session_id=visit.text("session_id"), agent_id=visit.text("agent"), **arguments)


def _before(end: Cursor, turns: list[Turn]) -> list[Turn]:
    def shortened(turn: Turn) -> Turn:
        return replace(turn, steps=[step for step in turn.steps if Cursor.parse(step.cursor).in_time < end.in_time])

    return [turn for turn in map(shortened, turns) if turn.steps]


def _earlier(result: SessionResult, start: Cursor) -> str:
    """The address of the stretch that ends at the start: the beginning of its turn, or some turns before."""
    is_inside = bool(result.turns) and result.turns[0].continued
    if start.turn <= 1 and not is_inside:
        return ""
    turn = start.turn if is_inside else max(1, start.turn - _TURNS_BACK)
    return session_url(result.session_id, agent=result.agent_id, turn=turn, until=start)


def _outline_from(turn: int) -> int:
    return 1 if turn <= _OUTLINE_TURNS_BACK else turn - _OUTLINE_TURNS_BACK // 3


def outline(visit: Visit) -> Page:
    first, until = visit.number("turn", 1), visit.number("until")
    result = _show(visit, outline=True, cursor=f"o{first}" if first > 1 else "", max_chars=_OUTLINE_CHARS)
    turns = [turn for turn in result.turns if not until or turn.turn < until]
    following = result.turns[-1].turn + 1 if result.next else 0

    def stretch(turn: int, **more: int) -> str:
        return session_url(result.session_id, "outline", agent=result.agent_id, turn=turn, **more)

    has_earlier = first > 1 and not visit.text("goes_on")
    has_later = following and (not until or following < until)
    values = {
        "result": result,
        "turns": turns,
        "earlier": stretch(max(1, first - _OUTLINE_TURNS_BACK), until=first) if has_earlier else "",
        "later": stretch(following, until=until, goes_on=1) if has_later else "",
    }
    return Page("outline.html", values)


def message(visit: Visit) -> Page:
    """All of one message that is too long for its session's page."""
    result = _show(visit, steps=True, cursor=visit.text("at"), max_chars=_SMALLEST_PAGE)
    if not result.turns:
        raise HistoryError(f"session {result.session_id} has no message there")
    return Page("message.html", {"result": result, "turn": result.turns[0], "step": result.turns[0].steps[0]})


def changes(visit: Visit) -> Page:
    """The edits of one file, from the edit `at` to the end of its turn."""
    start = Cursor.parse(visit.text("at"))
    result = _show(visit, steps=True, cursor=str(start), turn=start.turn, max_chars=_TURN_CHARS)
    steps = result.turns[0].steps if result.turns else []
    edits = [step for step in steps if step.kind == "edit" and step.path == steps[0].path and not step.failed]
    return Page(
        "changes.html", {"result": result, "edits": edits, "is_cut": bool(result.turns and result.turns[0].cut)}
    )


def handoff(visit: Visit) -> Page:
    result = visit.ask(HandoffResult, session_id=visit.text("session_id"))
    return Page("handoff.html", {"result": result, "brief": handoff_text.render(result, Style())})
