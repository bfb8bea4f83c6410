"""What the picker says about its rows."""

from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.style import cells, count
from agent_history_core.queries.common.types import IndexState
from agent_history_core.queries.listing.types import ListResult
from agent_history_core.queries.search.types import SearchResult
from agent_history_core.queries.transcript.types import SessionResult
from agent_history_mcp.picker.finder import Found
from agent_history_mcp.picker.lines import ending, harmless

_LEAST_QUERY_CELLS = 16
_MISSING_CHARS = 50


def summary(found: Found | None, width: int) -> str:
    """The scope, and the query that the rows answer, which may be a keystroke behind."""
    if found is None:
        return "Looking…"
    result, scope = found.result, "This project" if found.is_here else "All projects"
    if isinstance(result, ListResult):
        return f"{scope} · {count(result.total, 'session')}"
    if isinstance(result, SessionResult):
        return _with_query("Found by its id · 1 session", found.wish.query, "", width)
    if isinstance(result, SearchResult):
        hits = "best hits first" if found.has_more else count(len(found.rows), "hit")
        corrections = "".join(f" · {change.word} → {change.correction}" for change in result.corrections)
        return _with_query(f"{scope} · {hits}", found.wish.query, corrections, width)
    return scope


def _with_query(before: str, query: str, after: str, width: int) -> str:
    """It stands in brackets, since it may hold quotes. A narrow window goes without it."""
    room = max(_LEAST_QUERY_CELLS, width - cells(f"{before} for []{after}"))
    named = f"{before} for [{ending(harmless(query), room)}]"
    return (named if cells(named) <= width else before) + after


def warnings(found: Found | None) -> list[str]:
    if found is None or found.result is None:
        return [found.error] if found else []
    return [*_about_rows(found), *_about_index(found.result.index), *found.result.notes]


def _about_rows(found: Found) -> list[str]:
    result, widen = found.result, " Tab looks in all projects." if found.is_here else ""
    if not found.rows:
        nothing = "No match" if isinstance(result, SearchResult) else "No sessions"
        return [f"{nothing}{' in this project' if found.is_here else ''}.{widen}"]
    if not isinstance(result, SearchResult):
        return []
    missing = one_line(", ".join(result.missing), _MISSING_CHARS)
    if result.confidence == "weak":
        return [f"Weak match{f': the best hit lacks {missing}' if missing else ''}.{widen}"]
    return [f"The best hit lacks {missing}."] if missing else []


def _about_index(index: IndexState) -> list[str]:
    partial = [f"Still indexing: {index.files_done:,} of {count(index.files_total, 'file')}."] if index.partial else []
    stale = [f"The latest turns may be missing: {index.reason}."] if index.stale else []
    return [*partial, *stale]
