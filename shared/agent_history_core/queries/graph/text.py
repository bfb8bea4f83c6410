"""A subject's lists and its related sessions as text."""

from collections.abc import Sequence

import msgspec

from agent_history_core.queries.common.style import Style, clip, count
from agent_history_core.queries.common.types import ID_CHARS, Place
from agent_history_core.queries.graph.types import GraphResult, Relative, SubjectCommand, SubjectFile

_MISSING_WORDS = 8
_PROBLEM_CHARS, _LINE_CHARS = 120, 160
_SAME_START = 40  # characters, by which a quotation is known to be the request
_LAST_RUN = {True: ", passed", False: ", failed", None: ""}


def render(result: GraphResult, style: Style) -> str:
    result = msgspec.structs.replace(result, notes=[*result.notes, *_notes(result)])
    is_brief = result.confidence == "weak" and not result.files
    sessions = [_session(number, found, style, is_brief) for number, found in enumerate(result.results, 1)]
    if sessions:
        sessions[0].insert(0, style.paint("Nearest sessions" if is_brief else "Related sessions", "bold"))
    lists = _lists(result, style)
    return style.page(result, [lists, *sessions] if lists else sessions, "No related sessions.")


def _notes(result: GraphResult) -> list[str]:
    notes = []
    if result.corrections and result.confidence == "strong":
        corrected = ", ".join(f"{change.correction} (for {change.word})" for change in result.corrections)
        notes.append(f"Corrected the query: {corrected}.")
    if result.confidence == "weak":
        verdict = "No past work matches all of this; the files are of the nearest." if result.files else ""
        more = ", …" if len(result.missing) > _MISSING_WORDS else ""
        missing = f" Missing: {', '.join(result.missing[:_MISSING_WORDS])}{more}." if result.missing else ""
        notes.append((verdict or "No good match: the history does not seem to hold this subject.") + missing)
    return notes


def _lists(result: GraphResult, style: Style) -> list[str]:
    files = [(file, file.path, _file_counts(file)) for file in result.files]
    commands = [(run, run.command, _command_counts(run)) for run in result.commands]
    errors = [
        (error, clip(error.error, _LINE_CHARS), _counts(error.occurrences, "time", error.sessions))
        for error in result.errors
    ]
    commits = [
        (
            commit,
            clip(f"{commit.hash} {commit.subject}".strip(), _LINE_CHARS),
            "seen in a log" if commit.only_seen else "",
        )
        for commit in result.commits
    ]
    projects = {place.project for place, _, _ in [*files, *commands, *errors, *commits]}
    return [
        *(style.lines(f"From sessions in {style.path(*projects)}", look="dim") if len(projects) == 1 else []),
        *_list("Files", files, result.totals.files, style, len(projects) > 1),
        *_list("Commands", commands, result.totals.commands, style, len(projects) > 1),
        *_list("Errors", errors, result.totals.errors, style, len(projects) > 1),
        *_list("Commits", commits, result.totals.commits, style, len(projects) > 1),
    ]


def _list(
    title: str, items: Sequence[tuple[Place, str, str]], total: int, style: Style, names_projects: bool
) -> list[str]:
    """Each item is a place, its text and its counts."""
    if not items:
        return []
    cut = f" ({len(items)} of {total}; for more, raise the limit)" if total > len(items) else ""
    lines = [style.paint(title, "bold") + style.paint(cut, "dim")]
    for place, text, counts in items:
        project = place.project.replace("\\", "/").rpartition("/")[2] if names_projects else ""
        evidence = " · ".join(filter(None, [counts, project, _where(place)]))
        if style.width:
            lines += [*style.lines(text, "   "), *style.lines(evidence, "      ", "dim")]
        else:
            lines.append(f"- {text} ({evidence})")
    return lines


def _where(place: Place) -> str:
    agent = f" agent_id {place.agent_id}" if place.agent_id else ""
    is_uuid = place.session_id.count("-") == 4
    return f"{place.session_id[:ID_CHARS] if is_uuid else place.session_id} turn {place.turn}{agent}"


def _counts(number: int, noun: str, sessions: int) -> str:
    return count(number, noun) + (f" in {sessions} sessions" if sessions > 1 else "")


def _file_counts(file: SubjectFile) -> str:
    return _counts(file.edits, "edit", file.sessions) if file.edits else f"named in {count(file.sessions, 'session')}"


def _command_counts(run: SubjectCommand) -> str:
    outcome = _LAST_RUN[run.passed]
    return _counts(run.runs, "run", run.sessions) + (outcome.replace(", ", ", last ") if run.runs > 1 else outcome)


def _session(number: int, found: Relative, style: Style, is_brief: bool) -> list[str]:
    heading = style.heading(number, found, "" if found.text_match else "shares no word with the query")
    why = style.field("Why", found.reason)
    if is_brief:
        return [*heading, *why]
    is_shown = found.problem.startswith(found.title.rstrip("…")) or f'"{found.problem[:_SAME_START]}' in found.reason
    at_first = "At first: " if found.follow_up else ""
    return [
        *heading,
        *why,
        *style.field("Problem", "" if is_shown else clip(found.problem, _PROBLEM_CHARS)),
        *style.field("Solution", at_first + _with_turn(found.solution, found.solution_turn, found)),
        *style.field("Later", _with_turn(found.follow_up, found.follow_up_turn, found)),
    ]


def _with_turn(words: str, turn: int | None, found: Relative) -> str:
    return words if turn in (None, found.turn) else f"(turn {turn}) {words}"
