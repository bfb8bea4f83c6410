"""Search, and the fixes for a pasted error."""

from agent_history_core.queries.fixes import text
from agent_history_core.queries.fixes.types import FixResult
from agent_history_core.queries.search.types import Hit, Quotation, SearchResult
from agent_history_mcp.web.facts import FactStyle
from agent_history_mcp.web.visit import Page, Visit

_HITS = 10
_FIXES = 5
_UNFOLDED_PASSAGES = 5


def search(visit: Visit) -> Page:
    query, offset = visit.text("q"), visit.number("offset")
    if not query:
        return Page("search.html", {"result": None})
    narrowed = {"session": visit.text("session"), "said_by": visit.text("said_by") or None, **visit.filters}
    result = visit.ask(SearchResult, query=query, limit=_HITS, offset=offset, **narrowed)
    words = list(dict.fromkeys(word for hit in result.results for word in hit.matches))
    values = {"result": result, "words": words, "offset": offset, "page_size": _HITS}
    return Page("search.html", values | {"foremost_passages": _foremost_passages})


def _foremost_passages(hit: Hit) -> list[Quotation]:
    """Those that are not folded away: any that may overrule the others, and the nearest to the hit's turn."""
    if len(hit.passages) <= _UNFOLDED_PASSAGES + 1:
        return hit.passages
    ranked = sorted(hit.passages, key=lambda passage: (not passage.later, abs(passage.turn - hit.turn)))
    return [passage for passage in hit.passages if passage in ranked[:_UNFOLDED_PASSAGES]]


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
