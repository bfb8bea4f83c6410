"""What the searching tools found."""

import msgspec

from agent_history_core.render.style import Style, clip, count
from agent_history_core.results import FileResult, Fix, FixResult, GraphResult, Hit, SearchResult, SkillsResult

_PAGE_CHARS = 3650  # for an agent's five hits, so that with the footer and the index's state it stays under 4,000
_VERDICTS = {True: ("passed", "green"), False: ("failed again", "red"), None: ("not seen to pass", "yellow")}


def search(result: SearchResult, style: Style) -> str:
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


def graph(result: GraphResult, style: Style) -> str:
    sections = [
        [
            *style.heading(
                number, found, f"Score: {found.score:.2f}", "" if found.text_match else "shares no word with the query"
            ),
            *style.field("Problem", found.problem),
            *style.field("Why", ", ".join(clip(name, 80) for name in found.why)),
            *style.field("Related", ", ".join(clip(name, 60) for name in found.related)),
        ]
        for number, found in enumerate(result.results, 1)
    ]
    return style.page(result, sections, "No related sessions.")


def fixes(result: FixResult, style: Style) -> str:
    sections = [_fix(number, fix, style) for number, fix in enumerate(result.results, 1)]
    return style.page(result, sections, "No earlier occurrence of this error was found.", _rest(sections, result.total))


def _rest(sections: list[list[str]], total: int) -> str:
    return f"{len(sections)} of {total}. For more, raise the limit." * (total > len(sections))


def _fix(number: int, fix: Fix, style: Style) -> list[str]:
    lines = [
        *style.heading(number, fix),
        *style.field("Error", fix.error, look="red"),
        *style.field("Failed", clip(fix.failed_command or "(pasted by the person)", 200)),
        *style.field("Edited", style.joined([_inside(path, fix.project) for path in fix.edited[:6]], ", ")),
    ]
    for diff in fix.diffs[:2]:
        lines += style.lines(_inside(diff.path, fix.project), "   │ ", "dim") * (len(fix.edited) > 1)
        for line in diff.diff.split("\n"):
            lines += style.lines(line, "   │ ", "red" if line[:1] == "-" else "green")
    verdict, look = _VERDICTS[fix.rerun_passed]
    return [
        *lines,
        *style.field("Then ran", style.joined([clip(command, 120) for command in fix.commands])),
        *style.field("Rerun", verdict, look=look),
        *style.field("Solution", fix.solution),
    ]


def _inside(path: str, project: str) -> str:
    return path.removeprefix(project + "/") if project else path


def file_history(result: FileResult, style: Style) -> str:
    sections = [
        [
            *style.heading(number, change),
            *style.field("Change", f"{change.action} {style.path(change.path)} ({count(change.edits, 'edit')})"),
            *style.field("Request", change.prompt),
        ]
        for number, change in enumerate(result.results, 1)
    ]
    return style.page(result, sections, "No session changed that file.", _rest(sections, result.total))


def skills(result: SkillsResult, style: Style) -> str:
    if result.draft:
        return result.draft.rstrip("\n")
    sections = [
        [
            *style.lines(f"{number}. {skill.title}", look="bold"),
            *style.field("Id", f"{skill.id} · {skill.slug} · confidence {skill.confidence:.2f}", look="cyan"),
            *style.field("Why", skill.why),
            *style.field("When", style.joined(skill.when_to_use)),
            *style.field("Steps", style.joined([clip(step, 160) for step in skill.steps], " → ")),
            *style.field("Failures", style.joined([clip(failure, 140) for failure in skill.failures])),
            *style.field("Evidence", ", ".join(session.session_id[:13] for session in skill.evidence[:4])),
        ]
        for number, skill in enumerate(result.results, 1)
    ]
    empty = "No workflow recurs in three or more independent sessions."
    return style.page(result, sections, empty, f"For a SKILL.md to review: {style.more(draft='ID')}.")
