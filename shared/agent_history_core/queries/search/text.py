"""Hits as text."""

import msgspec

from agent_history_core.queries.common.style import Style, clip
from agent_history_core.queries.search.types import Hit, SearchResult

_PAGE_CHARS = 3650  # for an agent's five hits, so that with the footer and the index's state it stays under 4,000


def render(result: SearchResult, style: Style) -> str:
    if result.corrections:
        corrected = ", ".join(f"{change.correction} (for {change.word})" for change in result.corrections)
        result = msgspec.structs.replace(result, notes=[*result.notes, f"Corrected the query: {corrected}."])
    room_for_hits = _PAGE_CHARS - sum(map(len, result.notes))
    share = room_for_hits // max(3, min(5, len(result.results)))
    hits = [_hit(number, hit, style, share) for number, hit in enumerate(result.results, 1)]
    return style.page(result, hits, "No matches.", _footer(result, style))


def _footer(result: SearchResult, style: Style) -> str:
    read_on = "get_session(session_id, turn or cursor)" if style.agent else "agent-history show ID --turn N"
    footer = f"Read on: {read_on}."
    if result.next_offset:
        footer += f" More hits: {style.more(offset=result.next_offset)}."
    return footer


def _hit(number: int, hit: Hit, style: Style, share: int) -> list[str]:
    """One hit's lines. For an agent, they take about `share` characters."""
    head = style.heading(number, hit, f"Score: {hit.score:.2f}")
    tail = style.field("Resume", hit.resume or "")
    if style.agent and hit.problem.startswith(hit.title.rstrip("…")):  # the title would say it twice
        _title, whereabouts = head
        head = [f"{number}. {whereabouts}"]
    room = max(200, share - sum(map(len, head + tail)) - 70) if style.agent else 900
    commands = _last_commands(hit, style, room // 6)
    problem, solution, excerpt = _passages(hit, room - len(" ; ".join(commands)))
    if style.agent and (excerpt.startswith("…") or excerpt.endswith("…")):
        excerpt += f" (cursor {hit.cursor})"
    commands_run = style.joined(commands)
    is_pipe = not style.agent and not style.width
    if is_pipe and not commands_run:
        commands_run = "none"
    return [
        *head,
        *style.field("Problem", problem, hit.matches),
        *style.field("Solution", solution or "(no answer recorded)", hit.matches),
        *style.field("Match", excerpt, hit.matches),
        *style.field("Commands Run", commands_run),
        *tail,
    ]


def _last_commands(hit: Hit, style: Style, room: int) -> list[str]:
    """As many of the last commands as fit in `room` characters, and at least one if there is any."""
    commands = [clip(command, 70 if style.agent else 150) for command in hit.commands]
    while len(commands) > 1 and len(" ; ".join(commands)) > room:
        commands.pop(0)
    return commands


def _passages(hit: Hit, room: int) -> tuple[str, str, str]:
    """The problem, the solution and the excerpt, cut to share `room` characters.

    An excerpt that would only repeat the title, the problem or the solution is left out, and the others get its room.
    """
    problem = clip(hit.problem, room // 4)
    solution = clip(hit.solution, (room - len(problem)) // 2)
    excerpt = _around_match(hit, room - len(problem) - len(solution))
    longer_problem = clip(hit.problem, room // 2)
    longer_solution = clip(hit.solution, room - min(len(hit.problem), room // 2))

    whole, shown = hit.excerpt.strip("…"), excerpt.strip("…")
    comes_from_them = whole in hit.problem or whole in hit.solution
    would_be_repeated = comes_from_them and (shown in longer_problem or shown in longer_solution)
    if would_be_repeated or hit.matched_in == "title":
        return longer_problem, longer_solution, ""
    return problem, solution, excerpt


def _around_match(hit: Hit, room: int) -> str:
    """The excerpt from a little before its first match, in `room` characters."""
    text = hit.excerpt
    first_match = min((text.find(word) for word in hit.matches if word in text), default=0)
    start = min(first_match - room // 6, len(text) - room)
    if start <= 0:
        return clip(text, room)
    space = text.find(" ", start, first_match)
    if space >= 0:  # begin with a whole word
        start = space + 1
    return clip("…" + text[start:], room)
