"""Each kind of lesson as one line of Markdown, worded as a fact. Nothing here quotes what a program printed."""

import re

from agent_history_core.extract import shell
from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule, UsualCommand
from agent_history_core.queries.common.lessons.workarounds import IN_QUOTES, words_of
from agent_history_core.queries.common.style import clip, code, count
from agent_history_core.queries.common.types import ID_CHARS

_COMMAND_CHARS = 120
_WILDCARD = re.compile(r"[*?]")


def short_id(session_id: str) -> str:
    return session_id[:ID_CHARS]


def command(text: str) -> str:
    return code(clip(text.replace("\n", "; "), _COMMAND_CHARS))


def what_helped(pitfall: Pitfall, example: str) -> str:
    """The retry is named only where the change does not say it all."""
    if pitfall.cure_kind != "changed_command":
        return f"The error went away {pitfall.change}."
    return f"The error went away {pitfall.change}: {command(example)}"


def outline(line: str, change: str) -> str:
    """A command up to its subcommands and the words that were changed. The rest may be another project's affair."""
    steps = shell.steps(line)
    names = {word for step in steps for word in (step.typed[0], *step.name.split())}
    words = [word for step in steps[:1] for word in words_of(step)]
    is_quoted = change == IN_QUOTES
    wanted = (word in names or word in change or (is_quoted and _WILDCARD.search(word)) for word in words)
    end = 1 + max((number for number, is_wanted in enumerate(wanted) if is_wanted), default=0)
    return " ".join(words[:end]) + (" …" if end < len(words) or len(steps) > 1 else "")


def rule(given: Rule) -> str:
    others = f", and in {count(given.sessions - 1, 'other')}" if given.sessions > 1 else ""
    day = f"{given.time[:10]}, " if given.time else ""
    return f'"{" ".join(given.quote.split())}" ({day}session {short_id(given.session_id)} turn {given.turn}{others})'


def usual_command(usual: UsualCommand) -> str:
    where = f" in {code(usual.folder)}" if usual.folder else ""
    return f"{usual.purpose}: {code(usual.command)}{where} ({count(usual.sessions, 'session')})"
