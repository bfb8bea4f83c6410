"""search_history: where was this said or done?"""

from collections.abc import Callable, Iterator
from itertools import islice

from agent_history_core.caller import Caller
from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.store.schema import BLOCK_SHIFT, STEPS_PER_COMMAND
from agent_history_core.queries.common import entity_graph, excerpts
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.history import BlockRef, History
from agent_history_core.queries.common.question import Question, checked, stems_of
from agent_history_core.queries.common.ranking import Ranked, Ranking, Signals, titled_sessions
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.search.types import Hit, Search, SearchResult
from agent_history_core.queries.transcript.logic import Cursor
from agent_history_core.sources.events import Kind

_PROBLEM_CHARS = 300
_SOLUTION_CHARS = 500
_COMMANDS = 5
_TITLE_SHARE = 0.99  # of the query that a title must hold to be a hit by itself
DEFAULT_SIGNALS = Signals()


def search(history: History, request: Search, caller: Caller, signals: Signals = DEFAULT_SIGNALS) -> SearchResult:
    db, text = history.db, checked("query", request.query)
    scope = Scope(db, request, caller)
    if request.session:
        scope.narrow("s.id = ?", history.find(request.session)[0].id)
    allowed, omitted = scope.blocks(), asking_blocks(history, caller, text)
    question = Question(db, text, omitted, bool(signals.spelling))
    result = SearchResult(corrections=question.corrections, notes=scope.notes)
    if not question.words:
        result.notes.append("The query holds no letters or digits, and punctuation alone is not indexed.")
        return result
    linked = entity_graph.relevance(db, entity_graph.named(db, text)) if signals.graph else {}
    ranking = Ranking(history, question, allowed, omitted, linked, signals)
    among, holds = _phrases(history, question, result.notes)
    found = ranking.sessions(among, holds, by_turn=bool(request.session))
    if among is None and not request.session:
        found = _with_titles(found, history, question, allowed, omitted)
    page = list(islice(found, request.offset, request.offset + request.limit + 1))
    result.results = [_hit(history, question, ranked) for ranked in page[: request.limit]]
    result.next_offset = request.offset + request.limit if len(page) > request.limit else None
    return result


def _phrases(
    history: History, question: Question, notes: list[str]
) -> tuple[set[int] | None, Callable[[int], bool] | None]:
    """The passages that may hold a quoted phrase, and the test of whether one does."""

    def holds(row: int, phrases: list[str]) -> bool:
        found = excerpts.passage(history, row)
        return any(excerpts.holds_phrase(f"{found.message.path} {found.text}", phrase) for phrase in phrases)

    rows = {}
    for phrase in question.phrases:
        candidates = question.phrase_rows(phrase)
        if any(holds(row, [phrase]) for row in candidates):
            rows[phrase] = candidates
        else:
            notes.append(f'The exact phrase "{one_line(phrase, 80)}" does not occur.')
    if not rows:
        return (set(), None) if question.only_phrases else (None, None)
    among = {row for candidates in rows.values() for row in candidates}
    if len(rows) > 1:  # prefer the sessions that have them all
        refs = history.refs({row >> BLOCK_SHIFT for row in among})
        common = set.intersection(*({refs[row >> BLOCK_SHIFT].session for row in found} for found in rows.values()))
        among = {row for row in among if refs[row >> BLOCK_SHIFT].session in common} or among
    return among, lambda row: holds(row, list(rows))


def _with_titles(
    found: Iterator[Ranked], history: History, question: Question, allowed: set[int] | None, omitted: set[int]
) -> Iterator[Ranked]:
    """Add the sessions that match by a given title alone. They lead if the text lacks some of the query."""
    stems = dict.fromkeys(stems_of(question.text)[:20], 1.0)
    shares = titled_sessions(history, stems) if len(stems) < 20 else {}
    unsaid = len(question.terms) - len(question.corrections) < len(stems)
    titled = []
    for session in [session for session, share in shares.items() if share >= _TITLE_SHARE]:
        refs = [
            r
            for r in history.select("f.session = ?", session)
            if r.id not in omitted and (allowed is None or r.id in allowed)
        ]
        titled += [min(refs, key=lambda ref: ref.order)] if refs else []
    titled.sort(key=lambda ref: (-ref.started, ref.sid))
    given: set[int] = set()
    if unsaid:
        given.update(ref.session for ref in titled)
        yield from (Ranked(1.0, ref, []) for ref in titled)
    for ranked in found:
        if ranked.ref.session not in given:
            given.add(ranked.ref.session)
            yield ranked
    yield from (Ranked(0.0, ref, []) for ref in titled if ref.session not in given)


def _hit(history: History, question: Question, ranked: Ranked) -> Hit:
    ref = ranked.ref
    turn = history.turn(ref.file, ref.turn)
    place = history.place(ref)
    shown, where, cursor = excerpts.excerpt(place["title"], question.terms), "title", Cursor(place["turn"])
    best, whole = 0.0, sum(term.weight for term in question.terms)
    for number, row in enumerate(ranked.rows[:2]):
        if best * 1.25 > whole:
            break
        found = excerpts.passage(history, row)
        candidate = excerpts.excerpt(found.text or found.message.path, question.terms)
        if number == 0 or candidate.weight > best * 1.25:
            block = next(block for block in turn if block.id == found.block)
            shown, best = candidate, candidate.weight
            where = "output" if found.is_output else found.message.kind.name.lower()
            cursor = Cursor.at(block, found.position, found.message, found.is_output, candidate.start)
    return Hit(
        **place,
        score=round(ranked.score, 3),
        problem=history.request(ref, _PROBLEM_CHARS),
        solution=gist(history.final_answer(turn) or _later_answer(history, ref), _SOLUTION_CHARS),
        excerpt=shown.text,
        matched_in=where,
        matches=shown.matches,
        cursor=str(cursor),
        commands=_commands(history, [ref, turn[-1]] if turn[-1] != ref else turn[-2:]),
    )


def _later_answer(history: History, ref: BlockRef) -> str:
    """A turn that was interrupted, or overtaken by a queued prompt, is answered in the next."""
    return history.final_answer(history.turn(ref.file, ref.turn + 1))


def _commands(history: History, blocks: list[BlockRef]) -> list[str]:
    """The last commands that did something; failing that, the last that looked."""
    working = [
        history.messages(ref.id)[position]
        for ref in blocks
        for (position,) in history.db.execute(
            f"SELECT DISTINCT position / {STEPS_PER_COMMAND} FROM steps WHERE block = ? ORDER BY 1", (ref.id,)
        )
    ]
    runs = working or [message for message in history.shown(blocks) if message.kind is Kind.COMMAND][-2:]
    latest = list(dict.fromkeys(run.text for run in reversed(runs)))[:_COMMANDS]
    return [one_line(text, 200) for text in reversed(latest)]
