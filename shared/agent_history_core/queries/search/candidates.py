"""Each sentence of a session that may answer a question, with the chance that it is the one."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import mul
from typing import NamedTuple

from agent_history_core.extract.sentences import Sentence, sentences
from agent_history_core.queries.common import excerpts
from agent_history_core.queries.common.ranking import rounded
from agent_history_core.queries.search import cues
from agent_history_core.queries.search.cues import Wanted
from agent_history_core.queries.search.talk import Said, Talk
from agent_history_core.sources.events import Kind

_READ_CHARS = 30_000  # of the likeliest messages
_MESSAGE_CHARS = 12_000  # of one message, around its best match
_SENTENCES_BEFORE = 2


class MessageClues(NamedTuple):
    """What speaks for every sentence of a message."""

    with_prompt: float  # how much of the query it and its prompt hold, beside the message that holds most
    after_match: float  # the message before it holds the query, so this may be the reply
    after_matching_turn: float
    closes_turn: float
    is_short_prompt: float  # a decision, if it is on the subject
    is_thought: float
    is_note: float
    late_if_outcome_wanted: float
    closes_turn_if_outcome_wanted: float


class SentenceClues(NamedTuple):
    """What speaks for one sentence. The first three are beside the sentence that holds most of the query."""

    own: float
    line: float
    context: float  # its line, the sentences before it, and its heading
    length: float  # a logarithm, like the next
    depth: float  # how many sentences of its message come before it
    cause_if_wanted: float
    denial_if_cause_wanted: float
    number_if_wanted: float
    change_if_outcome_wanted: float


# Each clue's weight in the logarithm of a sentence's odds. docs/architecture.md says how they were set.
_MESSAGE_WEIGHTS = MessageClues(
    with_prompt=1.7,
    after_match=1.1,
    after_matching_turn=0.8,
    closes_turn=2.4,
    is_short_prompt=1.4,
    is_thought=-3.0,
    is_note=-1.5,
    late_if_outcome_wanted=2.8,
    closes_turn_if_outcome_wanted=-1.6,
)
_SENTENCE_WEIGHTS = SentenceClues(
    own=1.6,
    line=1.0,
    context=2.2,
    length=0.5,
    depth=-0.9,
    cause_if_wanted=1.4,
    denial_if_cause_wanted=1.0,
    number_if_wanted=2.2,
    change_if_outcome_wanted=0.9,
)


class Candidate(NamedTuple):
    """A sentence in its place."""

    said: Said
    number: int  # among its message's sentences
    start: int
    end: int
    context: float  # as in its clues
    chance: float  # those of a session add up to 1

    @property
    def text(self) -> str:
        return self.said.message.text[self.start : self.end]

    @property
    def order(self) -> tuple[tuple[int, str, int, int], int, int]:
        return self.said.ref.order, self.said.position, self.number


class _Read(NamedTuple):
    """A sentence with the shares of the query that it, its line and its context hold."""

    candidate: Candidate
    own: float
    line: float
    context: float


def candidates(talk: Talk, messages: list[Said], wanted: Wanted, read_chars: int = _READ_CHARS) -> list[Candidate]:
    """In the session's order."""
    most = max((said.share_with_prompt for said in messages), default=0) or 1
    scored = [(_weighed(_message_clues(said, most, wanted), _MESSAGE_WEIGHTS), said) for said in messages]
    reads = [(score, read) for score, said in _worth_reading(scored, read_chars) for read in _read(talk, said)]
    most_own = max((read.own for _, read in reads), default=0) or 1
    most_context = max((read.context for _, read in reads), default=0) or 1
    odds = [
        math.exp(score + _weighed(_sentence_clues(read, most_own, most_context, wanted), _SENTENCE_WEIGHTS))
        for score, read in reads
    ]
    total = math.fsum(odds)
    found = [
        read.candidate._replace(context=read.context / most_context, chance=own_odds / total)
        for (_, read), own_odds in zip(reads, odds, strict=True)
    ]
    return sorted(found, key=lambda candidate: candidate.order)


def _weighed(clues: tuple[float, ...], weights: tuple[float, ...]) -> float:
    return float(sum(map(mul, clues, weights)))


def _message_clues(said: Said, most: float, wanted: Wanted) -> MessageClues:
    kind = said.message.kind
    return MessageClues(
        with_prompt=said.share_with_prompt / most,
        after_match=said.share_before,
        after_matching_turn=said.share_of_turn_before,
        closes_turn=said.closes_turn,
        is_short_prompt=said.is_short_prompt,
        is_thought=kind is Kind.THOUGHT,
        is_note=kind is Kind.NOTE,
        late_if_outcome_wanted=said.lateness if wanted.outcome else 0,
        closes_turn_if_outcome_wanted=said.closes_turn and wanted.outcome,
    )


def _sentence_clues(read: _Read, most_own: float, most_context: float, wanted: Wanted) -> SentenceClues:
    text = read.candidate.text.lower()
    return SentenceClues(
        own=math.sqrt(read.own / most_own),
        line=read.line / most_context,
        context=read.context / most_context,
        length=math.log(len(text) + 10),
        depth=math.log(1 + read.candidate.number),
        cause_if_wanted=wanted.cause and bool(cues.GIVES_A_CAUSE.search(text)),
        denial_if_cause_wanted=wanted.cause and bool(cues.DENIES.search(text)),
        number_if_wanted=wanted.number and bool(cues.GIVES_A_NUMBER.search(text)),
        change_if_outcome_wanted=wanted.outcome and bool(cues.CHANGES_COURSE.search(text)),
    )


def _worth_reading(scored: list[tuple[float, Said]], room: int) -> Iterator[tuple[float, Said]]:
    """A message's own share stands in for those of its sentences, which are not yet known."""
    most = max((said.share for _, said in scored), default=0) or 1
    stand_in = _SENTENCE_WEIGHTS.own + _SENTENCE_WEIGHTS.line + _SENTENCE_WEIGHTS.context
    for score, said in sorted(scored, key=lambda pair: -rounded(pair[0] + stand_in * pair[1].share / most)):
        size = min(len(said.message.text), _MESSAGE_CHARS)
        if size <= room:
            room -= size
            yield score, said


def _read(talk: Talk, said: Said) -> Iterator[_Read]:
    offset = _window_start(talk, said.message.text)
    text = said.message.text[offset : offset + _MESSAGE_CHARS]
    pieces = sentences(text)
    held = _stems_held(talk, text, pieces) if said.share else [set() for _ in pieces]
    in_line: dict[int, set[str]] = defaultdict(set)
    for piece, stems in zip(pieces, held, strict=True):
        in_line[piece.line] |= stems
    for number, piece in enumerate(pieces):
        before = held[max(0, number - _SENTENCES_BEFORE) : number]
        context = in_line[piece.line].union(*before, () if piece.lead is None else held[piece.lead])
        candidate = Candidate(said, number, offset + piece.start, offset + piece.end, 0, 0)
        yield _Read(candidate, talk.share(held[number]), talk.share(in_line[piece.line]), talk.share(context))


def _window_start(talk: Talk, text: str) -> int:
    """Where to read a very long message from: a little before its best match."""
    if len(text) <= _MESSAGE_CHARS:
        return 0
    match = excerpts.excerpt(text, talk.terms).start
    earliest = min(match - _MESSAGE_CHARS // 3, len(text) - _MESSAGE_CHARS)
    return 0 if earliest <= 0 else text.find("\n", earliest, match) + 1 or match


def _stems_held(talk: Talk, text: str, pieces: list[Sentence]) -> list[set[str]]:
    starts = [piece.start for piece in pieces]
    held: list[set[str]] = [set() for _ in pieces]
    for start, _, term in excerpts.places(text, talk.terms):
        if number := bisect_right(starts, start):
            held[number - 1].add(term.stem)
    return held
