"""search_history: where was this said or done, and what was the answer?"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from agent_history_core.caller import Caller
from agent_history_core.queries.common import confidence, named_session
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.precedence import Originals, Precedence, led_by_people
from agent_history_core.queries.common.query_text import checked
from agent_history_core.queries.common.ranking import Ranked, Signals
from agent_history_core.queries.common.scope import Scope, Visible
from agent_history_core.queries.common.types import Correction
from agent_history_core.queries.search import fusion, hits
from agent_history_core.queries.search.completion import completed
from agent_history_core.queries.search.passages import Contender, Passages
from agent_history_core.queries.search.types import Search, SearchResult
from agent_history_core.queries.search.wording import Wording

DEFAULT_SIGNALS = Signals()
_CONTENDERS = 2  # the first hits, of which one is nearly always the right one if any is


def search(history: History, request: Search, caller: Caller, signals: Signals = DEFAULT_SIGNALS) -> SearchResult:
    query, by_turn = checked("query", request.query), bool(request.session)
    completions: list[Correction] = []
    if request.unfinished and not request.query[-1].isspace():
        query, completions = completed(history.snapshot, query)
    rewordings = [checked("rewording", text) for text in request.also if text.strip()]
    scope = Scope(history.snapshot, request, caller)
    if request.session:
        session, _ = named_session.resolve(history, request.session, caller)
        scope.selection = scope.selection._replace(session=session.id)
    originals = Originals(history, Visible(scope.blocks(), asking_blocks(history, caller, query)))
    visible = originals.visible

    def wording(text: str, **left_out: float) -> Wording:
        """Some signals cost time and add nothing to the rankings of rewordings."""
        return Wording(history, request, text, visible, signals._replace(**left_out))

    texts = list(dict.fromkeys([query, *rewordings]))
    wordings = [wording(query), *(wording(text, graph=0) for text in texts[1:])]
    wordings = [found for found in wordings if found.question.words]
    result = SearchResult(notes=[*scope.notes, *(note for found in wordings for note in found.notes)])
    if not wordings:
        result.notes.append("The query holds no letters or digits, and punctuation alone is not indexed.")
        return result
    result.corrections = [*wordings[0].question.corrections, *completions]

    # This finds a turn with some words of each.
    together = [wording("\n".join(texts), graph=0, pairs=0)] if len(wordings) > 1 else []
    end = request.offset + request.limit
    found = fusion.fused(wordings + together, by_turn)
    if not by_turn:
        found = _originals_first(history, found, wordings, together, originals)
    ranking = list(islice(found, end + 1))
    terms = fusion.terms(wordings)
    result.results = [hits.hit(history, terms, ranked) for ranked in ranking[request.offset : end]]
    result.next_offset = end if len(ranking) > end else None

    first = ranking[: min(end, _CONTENDERS)]
    matches = [fusion.match(wordings, ranked.ref) for ranked in first] or [confidence.no_match(wordings[0].question)]
    best = next((match for match in matches if match.is_strong), matches[0])
    result.confidence, result.missing = "strong" if best.is_strong else "weak", list(best.missing)
    if first and not request.offset:
        contenders = [
            Contender(hit, ranked.ref.session, match.share)
            for hit, ranked, match in zip(result.results, first, matches, strict=False)
        ]
        Passages(history, request, terms, visible).add_to(contenders[:1] if by_turn else contenders, best.is_strong)
    return result


def _originals_first(
    history: History, found: Iterator[Ranked], wordings: list[Wording], together: list[Wording], originals: Originals
) -> Iterator[Ranked]:
    """An imported session has its original's title, so that alone does not find it."""

    def without_copies(ranking: Iterator[Ranked]) -> Iterator[Ranked]:
        return (ranked for ranked in ranking if ranked.rows or ranked.ref.session not in originals.copies)

    def of_people() -> Iterator[Ranked]:
        visible = led_by_people(history, originals.visible)
        return without_copies(fusion.fused([one.within(visible) for one in wordings + together], by_turn=False))

    return Precedence(history, partial(fusion.match, wordings)).ordered(without_copies(found), of_people)
