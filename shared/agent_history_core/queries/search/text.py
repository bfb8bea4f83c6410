"""Hits as text."""

import msgspec

from agent_history_core.queries.common.style import Style, clip
from agent_history_core.queries.search.types import Hit, SearchResult

_PAGE_CHARS = 3650  # for an agent's five hits, so that with the footer and the index's state it stays under 4,000


def render(result: SearchResult, style: Style) -> str:
    if result.corrections:
        corrected = ", ".join(f"{c.correction} (for {c.word})" for c in result.corrections)
        result = msgspec.structs.replace(result, notes=[*result.notes, f"Corrected the query: {corrected}."])
    footer = (
        "Read on: get_session(session_id, turn or cursor)."
        if style.agent
        else "Read on: agent-history show ID --turn N."
    )
    footer += f" More hits: {style.more(offset=result.next_offset)}." if result.next_offset else ""
    share = (_PAGE_CHARS - sum(map(len, result.notes))) // max(3, min(5, len(result.results)))
    hits = [_hit(number, hit, style, share) for number, hit in enumerate(result.results, 1)]
    return style.page(result, hits, "No matches.", footer)


def _hit(number: int, hit: Hit, style: Style, share: int) -> list[str]:
    head = style.heading(number, hit, f"Score: {hit.score:.2f}")
    tail = style.field("Resume", hit.resume or "")
    if hit.problem.startswith(hit.title.rstrip("…")) and style.agent:  # the title would say it twice
        head = [f"{number}. {head[1]}"]
    room = max(200, share - sum(map(len, head + tail)) - 70) if style.agent else 900
    commands = [clip(command, 70 if style.agent else 150) for command in hit.commands]
    while len(commands) > 1 and len(" ; ".join(commands)) > room // 6:
        commands.pop(0)
    room -= len(" ; ".join(commands))
    problem = clip(hit.problem, room // 4)
    solution = clip(hit.solution, (room - len(problem)) // 2)
    excerpt, core = _around_match(hit, room - len(problem) - len(solution)), hit.excerpt.strip("…")
    if core in hit.problem or core in hit.solution or hit.matched_in == "title":  # show that passage once, and longer
        longer = clip(hit.problem, room // 2), clip(hit.solution, room - min(len(hit.problem), room // 2))
        if hit.matched_in == "title" or any(excerpt.strip("…") in text for text in longer):
            (problem, solution), excerpt = longer, ""
    cursor = f" (cursor {hit.cursor})" if excerpt and style.agent and "…" in excerpt[0] + excerpt[-1] else ""
    return [
        *head,
        *style.field("Problem", problem, hit.matches),
        *style.field("Solution", solution or "(no answer recorded)", hit.matches),
        *style.field("Match", excerpt + cursor, hit.matches),
        *style.field("Commands Run", style.joined(commands) or "none" * (not style.agent and not style.width)),
        *tail,
    ]


def _around_match(hit: Hit, room: int) -> str:
    text = hit.excerpt
    first = min((place for word in hit.matches if (place := text.find(word)) >= 0), default=0)
    start = max(0, min(first - room // 6, len(text) - room))
    start = text.find(" ", start, first) + 1 or start if start else 0
    return clip("…" * (start > 0) + text[start:], room)
