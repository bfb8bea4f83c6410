"""search_history: where was this said or done?"""

from collections.abc import Iterator
from itertools import islice

from agent_history_core.caller import Caller
from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.projections import commands
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common import entity_graph, excerpts
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.cursor import Cursor
from agent_history_core.queries.common.excerpts import Excerpt, Passage
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import Question, checked, stems_of
from agent_history_core.queries.common.ranking import Ranked, Ranking, Signals, titled_sessions
from agent_history_core.queries.common.scope import Scope, Visible
from agent_history_core.queries.search.phrases import Phrases
from agent_history_core.queries.search.types import Hit, Search, SearchResult
from agent_history_core.sources.events import Kind

_PROBLEM_CHARS = 300
_SOLUTION_CHARS = 500
_COMMANDS = 5
_TITLE_SHARE = 0.99  # of the query that a title must hold to be a hit by itself
_TITLE_WORDS = 20  # a longer query is no title
_CLEARLY_BETTER = 1.25  # what a second passage's excerpt must be, to be shown in place of the first's
DEFAULT_SIGNALS = Signals()


def search(history: History, request: Search, caller: Caller, signals: Signals = DEFAULT_SIGNALS) -> SearchResult:
    snapshot, text = history.snapshot, checked("query", request.query)
    scope = Scope(snapshot, request, caller)
    if request.session:
        session, _ = history.find(request.session)
        scope.selection = scope.selection._replace(session=session.id)
    visible = Visible(scope.blocks(), asking_blocks(history, caller, text))
    question = Question(snapshot, text, visible.asking, bool(signals.spelling))
    result = SearchResult(corrections=question.corrections, notes=scope.notes)
    if not question.words:
        result.notes.append("The query holds no letters or digits, and punctuation alone is not indexed.")
        return result
    linked = entity_graph.relevance(snapshot, entity_graph.named(snapshot, text)) if signals.graph else {}
    phrases = Phrases(history, question)
    result.notes += [f'The exact phrase "{one_line(phrase, 80)}" does not occur.' for phrase in phrases.missing]
    ranking = Ranking(history, question, visible, linked, signals)
    found = ranking.sessions(phrases.candidates, phrases.test, by_turn=bool(request.session))
    if phrases.candidates is None and not request.session:
        found = _with_titles(found, history, question, visible)
    end = request.offset + request.limit
    page = list(islice(found, request.offset, end + 1))
    result.results = [_hit(history, question, ranked) for ranked in page[: request.limit]]
    result.next_offset = end if len(page) > request.limit else None
    return result


def _with_titles(found: Iterator[Ranked], history: History, question: Question, visible: Visible) -> Iterator[Ranked]:
    """Add the sessions that match by a given title alone. They lead if the text lacks some of the query."""
    stems = dict.fromkeys(stems_of(question.text)[:_TITLE_WORDS], 1.0)
    titled = _first_blocks_of_titled(history, stems, visible) if len(stems) < _TITLE_WORDS else []
    text_lacks_a_word = len(question.terms) - len(question.corrections) < len(stems)
    given: set[int] = set()
    if text_lacks_a_word:
        given.update(ref.session for ref in titled)
        yield from (Ranked(1.0, ref, []) for ref in titled)
    for ranked in found:
        if ranked.ref.session not in given:
            given.add(ranked.ref.session)
            yield ranked
    yield from (Ranked(0.0, ref, []) for ref in titled if ref.session not in given)


def _first_blocks_of_titled(history: History, stems: dict[str, float], visible: Visible) -> list[BlockRef]:
    """The latest session first."""
    firsts = []
    for session, share in titled_sessions(history, stems).items():
        if share >= _TITLE_SHARE:
            refs = [ref for ref in history.snapshot.selected_blocks(Selection(session=session)) if ref.id in visible]
            if refs:
                firsts.append(min(refs, key=lambda ref: ref.order))
    return sorted(firsts, key=lambda ref: (-ref.started, ref.sid))


def _hit(history: History, question: Question, ranked: Ranked) -> Hit:
    ref = ranked.ref
    turn, place = history.turn(ref.file, ref.turn), history.place(ref)
    if ranked.rows:
        passage, shown = _best_excerpt(history, question, ranked.rows)
        block = next(block for block in turn if block.id == passage.block)
        matched_in = "output" if passage.is_output else passage.message.kind.name.lower()
        cursor = Cursor.at(block, passage.position, passage.message, passage.is_output, shown.start)
    else:
        shown, matched_in, cursor = excerpts.excerpt(place["title"], question.terms), "title", Cursor(place["turn"])
    return Hit(
        **place,
        score=round(ranked.score, 3),
        problem=history.request(ref, _PROBLEM_CHARS),
        solution=gist(history.final_answer(turn) or _later_answer(history, ref), _SOLUTION_CHARS),
        excerpt=shown.text,
        matched_in=matched_in,
        matches=shown.matches,
        cursor=str(cursor),
        commands=_commands(history, [ref, turn[-1]] if turn[-1] != ref else turn[-2:]),
    )


def _best_excerpt(history: History, question: Question, rows: list[int]) -> tuple[Passage, Excerpt]:
    """From the best passage, unless the next shows clearly more of the query."""

    def excerpt_of(row: int) -> tuple[Passage, Excerpt]:
        passage = excerpts.passage(history, row)
        return passage, excerpts.excerpt(passage.text or passage.message.path, question.terms)

    passage, shown = excerpt_of(rows[0])
    to_beat = shown.weight * _CLEARLY_BETTER
    if len(rows) > 1 and to_beat <= sum(term.weight for term in question.terms):
        other_passage, other = excerpt_of(rows[1])
        if other.weight > to_beat:
            return other_passage, other
    return passage, shown


def _later_answer(history: History, ref: BlockRef) -> str:
    """A turn that was interrupted, or overtaken by a queued prompt, is answered in the next."""
    return history.final_answer(history.turn(ref.file, ref.turn + 1))


def _commands(history: History, blocks: list[BlockRef]) -> list[str]:
    """The last commands that did something; failing that, the last that looked."""
    working = [
        history.messages(ref.id)[position]
        for ref in blocks
        for position in commands.working_positions(history.snapshot, ref.id)
    ]
    runs = working or [message for message in history.shown(blocks) if message.kind is Kind.COMMAND][-2:]
    latest = list(dict.fromkeys(run.text for run in reversed(runs)))[:_COMMANDS]
    return [one_line(text, 200) for text in reversed(latest)]
