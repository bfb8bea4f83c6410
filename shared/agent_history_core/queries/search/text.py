"""Hits as text: the passages of those that may answer, and a line or two for each of the rest."""

from itertools import groupby

import msgspec

from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.common.rows import rows
from agent_history_core.queries.common.style import Printout, Style, clip
from agent_history_core.queries.common.types import WITHDRAWN
from agent_history_core.queries.search.types import Hit, Quotation, SearchResult

_PAGE_CHARS, _USUAL_HITS = 4000, 5  # what an agent's usual reply stays within
_PROBLEM_CHARS = 110
_SOLUTION_CHARS = 120
_OPENING_CHARS = 50
_COMMAND_CHARS = 80
_BRIEF_CHARS = 60  # of a further hit's problem
_TELLING_CHARS = 45  # a shorter problem says less than the session's title
_MATCH_CHARS = 120
_MISSING_WORDS = 8
_EMPTY = "No matches."
_SPEAKERS = {"prompt": "user", "remark": "user", "answer": ""}  # any other kind of passage goes by its own name


def render(result: SearchResult, style: Style) -> str:
    result = msgspec.structs.replace(result, notes=[*result.notes, *_notes(result, style)])
    answered = result.confidence == "strong" and any(hit.detailed for hit in result.results)
    sections: list[list[str]] = []
    for number, hit in enumerate(result.results, 1):
        if hit.detailed:
            sections.append(_detailed(number, hit, style))
        else:
            sections.append(_brief(number, hit, result.results[0], style, with_match=not answered))
    page = style.page(result, sections, _EMPTY, _footer(result, style))
    return _within(page, _PAGE_CHARS) if style.agent and len(sections) <= _USUAL_HITS else page


def oneline(result: SearchResult, style: Style) -> Printout:
    result = msgspec.structs.replace(result, notes=[*result.notes, *_notes(result, style)])
    room = min(style.width // 4, _MATCH_CHARS) or _MATCH_CHARS  # a terminal's line also holds the title
    found = [(hit, [f"turn {hit.turn}", _around_match(hit, room)]) for hit in result.results]
    footer = f"More hits: {style.more(offset=result.next_offset)}." if result.next_offset else ""
    return rows(result, found, footer if found else _EMPTY, style)


def _within(page: str, limit: int) -> str:
    """Passages are chosen to fit. But beside long titles, paths and notes, the longest lines must give way."""
    lines = page.split("\n")
    longest = max(map(len, lines))
    while len(page) > limit and longest > _MATCH_CHARS:
        longest = longest * 9 // 10
        page = "\n".join(clip(line, longest) for line in lines)
    return page


def _notes(result: SearchResult, style: Style) -> list[str]:
    notes = []
    if result.corrections:
        corrected = ", ".join(f"{change.correction} (for {change.word})" for change in result.corrections)
        notes.append(f"Corrected the query: {corrected}.")
    missing = ", ".join(clip(word, 30) for word in result.missing[:_MISSING_WORDS])
    if len(result.missing) > _MISSING_WORDS:
        missing += f" and {len(result.missing) - _MISSING_WORDS} more"
    if result.confidence == "weak" and (result.results or missing):
        lack = f" {'The best hit lacks' if result.results else 'Not found'}: {missing}." if missing else ""
        also = "`also`" if style.agent else "--also"
        notes.append(f"No good match (weak).{lack} This may never have come up. Try other words in {also}.")
    elif missing:
        notes.append(f"The best hit lacks: {missing}.")
    return notes


def _footer(result: SearchResult, style: Style) -> str:
    read_on = "get_session(session_id, turn or cursor)" if style.agent else "agent-history show ID --turn N"
    footer = f"Read on: {read_on}."
    if result.next_offset:
        footer += f" More hits: {style.more(offset=result.next_offset)}."
    return footer


def _detailed(number: int, hit: Hit, style: Style) -> list[str]:
    is_deep_in_a_message = hit.excerpt.startswith("…")
    cursor = f"cursor {hit.cursor}" if style.agent and is_deep_in_a_message else ""
    head = style.heading(number, hit, f"Score: {hit.score:.2f}", cursor)
    if style.agent and hit.problem.startswith(hit.title.rstrip("…")):  # the title would say it twice
        _title, whereabouts = head
        head = [f"{number}. {whereabouts}"]
    problem, solution = one_line(hit.problem, _PROBLEM_CHARS), _solution(hit)
    said_above = (hit.title, problem, solution)
    passages = _labelled([passage for passage in hit.passages if _plain(passage) not in said_above or passage.later])
    is_pipe = not style.agent and not style.width
    return [
        *head,
        *style.field("Problem", problem, hit.matches),
        *style.field("Solution", solution, hit.matches),
        *(line for label, text in passages for line in style.field(label, text, hit.matches)),
        *style.field("Commands Run", style.joined(_last_commands(hit)) or ("none" if is_pipe else "")),
        *style.field("Resume", hit.resume or ""),
    ]


def _solution(hit: Hit) -> str:
    """A long one is cut, and the shorter if a passage repeats its opening."""
    if len(hit.solution) <= _SOLUTION_CHARS:
        return hit.solution or "(no answer recorded)"
    is_repeated = any(_plain(passage).startswith(hit.solution[:_OPENING_CHARS]) for passage in hit.passages)
    return one_line(hit.solution, _OPENING_CHARS if is_repeated else _SOLUTION_CHARS)


def _labelled(passages: list[Quotation]) -> list[tuple[str, str]]:
    """One speaker's passages in one turn go together, with a mark where words are left out."""
    found = []
    for label, group in groupby(passages, key=_label):
        quotations = list(group)
        text = " … ".join(_plain(quotation) for quotation in quotations)
        found.append((label, text + (" …" if quotations[-1].cut else "")))
    return found


def _label(passage: Quotation) -> str:
    speaker = _SPEAKERS.get(passage.kind, passage.kind)
    turn = f"{'Later, turn' if passage.later else 'Turn'} {passage.turn}"
    return ", ".join(filter(None, [turn, speaker, WITHDRAWN if passage.withdrawn else ""]))


def _plain(passage: Quotation) -> str:
    shorten = gist if passage.is_prose else one_line
    return shorten(passage.text, len(passage.text) + 1)


def _last_commands(hit: Hit) -> list[str]:
    """As many of the last commands as fit, and at least one if there is any."""
    commands = [clip(command, _COMMAND_CHARS) for command in hit.commands]
    while len(commands) > 1 and len(" ; ".join(commands)) > _COMMAND_CHARS:
        commands.pop(0)
    return commands


def _brief(number: int, hit: Hit, first: Hit, style: Style, with_match: bool) -> list[str]:
    """It names its project only where that is not the first hit's."""
    where = f"{clip(hit.session_id, 80)} turn {hit.turn}" + (
        f" agent_id {clip(hit.agent_id, 40)}" if hit.agent_id else ""
    )
    project = "" if hit.project == first.project and hit is not first else hit.project.replace("\\", "/")
    day = style.date(hit.time) if style.width else style.date(hit.time)[:10]
    facts = [where, clip(project.rpartition("/")[2], 40), day, "archived" if hit.archived else ""]
    details = " · ".join(filter(None, [*facts, f"Score: {hit.score:.2f}"]))
    problem = one_line(hit.problem if len(hit.problem) >= _TELLING_CHARS else hit.title, _BRIEF_CHARS)
    if style.width:
        lines = [*style.lines(f"{number}. {problem}", look="bold"), *style.lines(details, "   ", "dim")]
    else:
        lines = [f"{number}. {details}", *style.field("Problem", problem)]
    if with_match and hit.matched_in != "title" and hit.excerpt != problem:
        lines += style.field("Match", _around_match(hit, _MATCH_CHARS), hit.matches)
    return lines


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
