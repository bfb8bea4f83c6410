"""Why a session is related, in a line: what it said of the subject, and which of its files and errors it had."""

import re
from collections.abc import Iterator

from agent_history_core.extract import entities, failures, terms
from agent_history_core.extract.sentences import sentences
from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.passages import rows_within
from agent_history_core.index.projections import commits
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.last_words import closing_answer
from agent_history_core.queries.graph.links import TELLING, Link
from agent_history_core.queries.graph.shares import Spot
from agent_history_core.queries.graph.subject import Stretch, Subject
from agent_history_core.sources.events import Kind

_FILES = 3
_WORDS = 5
_QUOTE_CHARS = 110
_ERROR_CHARS = 80
_READ_CHARS = 20_000
_PAUSE = re.compile(r"[,;:—–] |，")
_WORD = re.compile(r"[^\W_]+")
_BULLET = re.compile(r"^[-*•>|] +")
_LEAST_QUOTED = 0.35  # of the query
_ANSWERED, _NARRATION = 0.7, 0.5  # what these count for, beside the request


def reason(history: History, subject: Subject, ref: BlockRef, stretch: Stretch | None, links: list[Link]) -> str:
    """`stretch` is None for a turn that only its links lead to."""
    if not stretch:
        telling = [link for link in links if link.weight >= TELLING]
        return _when(subject, ref) + _shared(history, history.turn(ref.file, ref.turn), telling)
    shared = _shared(history, stretch.blocks, links)
    if not stretch.match.is_strong:
        return "; ".join(filter(None, [f"shares only some words: {_words_held(subject, stretch)}", shared]))
    said = _quotation(history, subject, stretch)
    if any(link.how == "met" for link in links) and not _words(links, "changed"):
        return said or shared
    return "; ".join(filter(None, [said or _without_a_quotation(subject, stretch), shared]))


def _shared(history: History, blocks: list[BlockRef], links: list[Link]) -> str:
    rewritten, changed, errors = (_words(links, how) for how in ("rewrote", "changed", "met"))
    parts = []
    if rewritten:
        parts.append(f"rewrote lines of this work in {_some(rewritten)}")
    elif changed:
        parts.append(f"changed {_some(changed)}")
    if errors and not parts:
        lines = (line for message in history.shown(blocks) for line in entities.errors(message))
        own_wording = next((line for line in lines if failures.signature(line) == errors[0]), errors[0])
        parts.append(f"met `{one_line(own_wording, _ERROR_CHARS)}`")
    return "; ".join(parts)


def _words(links: list[Link], how: str) -> list[str]:
    return list(dict.fromkeys(link.words for link in links if link.how == how))


def _some(names: list[str]) -> str:
    return ", ".join(names[:_FILES]) + (f" and {len(names) - _FILES} more" if len(names) > _FILES else "")


def _when(subject: Subject, ref: BlockRef) -> str:
    """Beside all of the subject's own turns. Later work on its files may have changed what was done there."""
    own = [stretch for stretch in subject.core if stretch.is_about_it] or subject.core
    times = [stretch.ref.started for stretch in own]
    if times and ref.started > max(times):
        return "later "
    return "earlier " if times and ref.started < min(times) else "also "


def _without_a_quotation(subject: Subject, stretch: Stretch) -> str:
    if subject.is_in_title(stretch.ref):
        return "its title names it"
    return f"mentions {_words_held(subject, stretch)}"


def _words_held(subject: Subject, stretch: Stretch) -> str:
    blocks = {ref.id for ref in stretch.blocks}
    typed = set(_WORD.findall(terms.folded(subject.question.text)))  # and not the parts of `SQLite`
    held = [term.word for term in subject.question.terms if rows_within(term.rows, blocks)]
    return ", ".join(([word for word in held if word in typed] or held)[:_WORDS])


def _quotation(history: History, subject: Subject, stretch: Stretch) -> str:
    """The first of the sentences that hold the most of the query; empty if none holds enough."""
    best, quotation = 0.0, ""
    for verb, worth, text in _spoken(history, subject, stretch):
        for sentence in _quotable(text[:_READ_CHARS]) if worth > best else ():
            share = subject.shares.of_text(sentence)
            if share > _LEAST_QUOTED and worth * share > best:
                best, quotation = worth * share, f'{verb} "{sentence}"'
    return quotation


def _spoken(history: History, subject: Subject, stretch: Stretch) -> Iterator[tuple[str, float, str]]:
    """The turn's talk of the subject, with a verb and its worth. Narration on the way tells the least."""
    closing = closing_answer(history, history.turn(stretch.ref.file, stretch.ref.turn))
    for ref in stretch.blocks:
        for position, message in enumerate(history.messages(ref.id)):
            if ref.turn == stretch.ref.turn and subject.shares.at(Spot(ref, position)) > _LEAST_QUOTED:
                if message.kind in (Kind.PROMPT, Kind.REMARK):
                    yield "asked", 1, message.text
                elif message.kind is Kind.ANSWER:
                    yield "said", _ANSWERED if message.text == closing else _NARRATION, message.text
    for row in commits.in_blocks(history.snapshot, [ref.id for ref in stretch.blocks]):
        yield "committed", _ANSWERED, row.commit.subject


def _only_leads_in(sentence: str) -> bool:
    return sentence.startswith("|") or sentence.rstrip("* ").endswith(":")


def _quotable(text: str) -> Iterator[str]:
    """Each sentence as it would be quoted, since only what is shown counts. A long one also from its pauses."""
    for found in sentences(text):
        if not found.is_code and not _only_leads_in(text[found.start : found.end]):
            sentence = gist(_BULLET.sub("", text[found.start : found.end]), found.end - found.start + 1)
            yield one_line(sentence, _QUOTE_CHARS)
            if len(sentence) > _QUOTE_CHARS:
                yield from (
                    "…" + one_line(sentence[pause.end() :], _QUOTE_CHARS) for pause in _PAUSE.finditer(sentence)
                )
