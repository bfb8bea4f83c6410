"""What the picker says about its rows."""

from agent_history_core.queries.common.style import cells, clip, count
from agent_history_core.queries.common.types import IndexState
from agent_history_core.queries.listing.types import ListResult
from agent_history_core.queries.search.types import SearchResult
from agent_history_mcp.picker.finder import Found
from agent_history_mcp.picker.lines import harmless

_QUERY_CELLS = 24
_MISSING_CHARS = 40


def summary(found: Found | None) -> str:
    """The scope, and the query that the rows answer, which may be a keystroke behind."""
    if found is None:
        return "Looking…"
    facts = ["This project" if found.is_here else "All projects"]
    if isinstance(found.result, ListResult):
        facts.append(count(found.result.total, "session"))
    elif isinstance(found.result, SearchResult):
        hits = f"{len(found.rows)}+ hits" if found.has_more else count(len(found.rows), "hit")
        facts.append(f"{hits} for {quoted_end(found.wish.query)}")
        facts += [f"{change.word} → {change.correction}" for change in found.result.corrections]
    return " · ".join(facts)


def quoted_end(query: str) -> str:
    end = harmless(query)[-_QUERY_CELLS:]
    while cells(end) > _QUERY_CELLS:
        end = end[1:]
    return f'"{"…" if len(end) < len(harmless(query)) else ""}{end}"'


def warnings(found: Found | None) -> list[str]:
    if found is None or found.result is None:
        return [found.error] if found else []
    return [*_about_rows(found), *_about_index(found.result.index), *found.result.notes]


def _about_rows(found: Found) -> list[str]:
    result, widen = found.result, " Tab looks in all projects." if found.is_here else ""
    if not found.rows:
        nothing = "No match" if isinstance(result, SearchResult) else "No sessions"
        return [f"{nothing}{' in this project' if found.is_here else ''}.{widen}"]
    if isinstance(result, SearchResult) and result.confidence == "weak":
        lack = f": the best hit lacks {clip(', '.join(result.missing), _MISSING_CHARS)}" if result.missing else ""
        return [f"Weak match{lack}.{widen}"]
    return []


def _about_index(index: IndexState) -> list[str]:
    partial = [f"Still indexing: {index.files_done:,} of {count(index.files_total, 'file')}."] if index.partial else []
    stale = [f"The latest turns may be missing: {index.reason}."] if index.stale else []
    return [*partial, *stale]
