"""Search, and the fixes for a pasted error."""

from agent_history_core.queries.fixes import text
from agent_history_core.queries.fixes.types import FixResult
from agent_history_core.queries.search.types import SearchResult
from agent_history_mcp.web.facts import FactStyle
from agent_history_mcp.web.visit import Page, Visit

_HITS = 10
_FIXES = 5


def search(visit: Visit) -> Page:
    query, offset = visit.text("q"), visit.number("offset")
    if not query:
        return Page("search.html", {"result": None})
    narrowed = {"session": visit.text("session"), "said_by": visit.text("said_by") or None, **visit.filters}
    result = visit.ask(SearchResult, query=query, limit=_HITS, offset=offset, **narrowed)
    words = list(dict.fromkeys(word for hit in result.results for word in hit.matches))
    return Page("search.html", {"result": result, "words": words, "offset": offset, "page_size": _HITS})


def fixes(visit: Visit) -> Page:
    error, limit = visit.text("error"), visit.number("limit", _FIXES)
    if not error:
        return Page("fixes.html", {"result": None})
    result = visit.ask(FixResult, error=error, project=visit.text("project"), limit=limit)
    has_no_cure = result.results and not any(fix.cure for fix in result.results)
    values = {
        "result": result,
        "limit": limit,
        "warning": text.without_a_cure(result.results) if has_no_cure else "",
        "fixes": [(fix, text.facts(fix, FactStyle())) for fix in result.results],
    }
    return Page("fixes.html", values)
