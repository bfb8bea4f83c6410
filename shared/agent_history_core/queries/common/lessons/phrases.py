"""Each kind of lesson as one line of Markdown, worded as a fact. Nothing here quotes what a program printed."""

from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule, UsualCommand
from agent_history_core.queries.common.style import clip, code, count

_SHORT_ID = 13  # the ids of some agents begin with the time, so fewer characters may be shared
_COMMAND_CHARS = 120


def short_id(session_id: str) -> str:
    return session_id[:_SHORT_ID]


def command(text: str) -> str:
    return code(clip(text, _COMMAND_CHARS))


def what_worked(pitfall: Pitfall) -> str:
    """The retry is named only where the change does not say it all."""
    if pitfall.cure_kind != "changed_command":
        return f"It worked {pitfall.change}."
    return f"It worked {pitfall.change}: {command(pitfall.cure)}"


def rule(given: Rule) -> str:
    others = f", and in {count(given.sessions - 1, 'other')}" if given.sessions > 1 else ""
    day = f"{given.time[:10]}, " if given.time else ""
    return f'"{" ".join(given.quote.split())}" ({day}session {short_id(given.session_id)} turn {given.turn}{others})'


def usual_command(usual: UsualCommand) -> str:
    where = f" in {code(usual.folder)}" if usual.folder else ""
    return f"{usual.purpose}: {code(usual.command)}{where} ({count(usual.sessions, 'session')})"
