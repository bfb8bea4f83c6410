"""Each sentence of a session that may answer a question, with the chance that it is the one."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import mul
from typing import NamedTuple

import msgspec

from agent_history_core.extract.sentences import Sentence, sentences
from agent_history_core.queries.common import excerpts
from agent_history_core.queries.common.ranking import rounded
from agent_history_core.queries.search import cues
from agent_history_core.queries.search.cues import Wanted
from agent_history_core.queries.search.talk import Said, Stems, Talk
from agent_history_core.sources.events import Kind
from agent_history_core.system.arrays import Floats, np

_READ_CHARS = 30_000  # of the likeliest messages
_MESSAGE_CHARS = 12_000  # of one message, around its best match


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
    """What speaks for one sentence, or for each of many. The first three are beside the one that holds most."""

    own: float | Floats  # of the query
    line: float | Floats
    context: float | Floats  # its line, the two sentences before it, and its heading
    length: float | Floats  # a logarithm, like the next
    depth: float | Floats  # how many sentences of its message come before it
    cause_if_wanted: float | Floats
    denial_if_cause_wanted: float | Floats
    number_if_wanted: float | Floats
    change_if_outcome_wanted: float | Floats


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


class Candidate(msgspec.Struct):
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
        return *self.said.order, self.number


class _Reading:
    """Owns the sentences that were read, and the shares of the query that each, its line and its context hold."""

    def __init__(self, talk: Talk) -> None:
        self._talk = talk
        self.found: list[Candidate] = []
        self.message_scores: list[float] = []
        self._own: list[float] = []
        self._line: list[float] = []
        self._context: list[float] = []

    def read(self, said: Said, score: float) -> None:
        talk = self._talk
        offset = _window_start(talk, said.message.text)
        text = said.message.text[offset : offset + _MESSAGE_CHARS]
        pieces = sentences(text)
        held = _stems_held(talk, text, pieces) if said.share else [0] * len(pieces)
        in_line = [0] * len(pieces)
        for piece, stems in zip(pieces, held, strict=True):
            in_line[piece.line] |= stems
        last = last_but_one = 0
        for number, piece in enumerate(pieces):
            self.found.append(Candidate(said, number, offset + piece.start, offset + piece.end, 0, 0))
            line, lead = in_line[piece.line], 0 if piece.lead is None else held[piece.lead]
            self._line.append(talk.share(line))
            self._context.append(talk.share(line | lead | last | last_but_one))
            last, last_but_one = held[number], last
        self._own += map(talk.share, held)
        self.message_scores += [score] * len(pieces)

    def clues(self, wanted: Wanted) -> SentenceClues:
        texts = [candidate.text.lower() for candidate in self.found]
        most_own, most_context = max(self._own) or 1, max(self._context) or 1

        def cued(is_wanted: bool, cue: re.Pattern[str]) -> float | Floats:
            return np.array([cue.search(text) is not None for text in texts], np.float64) if is_wanted else 0

        return SentenceClues(
            own=np.sqrt(np.array(self._own) / most_own),
            line=np.array(self._line) / most_context,
            context=np.array(self._context) / most_context,
            length=np.log([len(text) + 10 for text in texts]),
            depth=np.log([1 + candidate.number for candidate in self.found]),
            cause_if_wanted=cued(wanted.cause, cues.GIVES_A_CAUSE),
            denial_if_cause_wanted=cued(wanted.cause, cues.DENIES),
            number_if_wanted=cued(wanted.number, cues.GIVES_A_NUMBER),
            change_if_outcome_wanted=cued(wanted.outcome, cues.CHANGES_COURSE),
        )


def candidates(talk: Talk, messages: list[Said], wanted: Wanted, read_chars: int = _READ_CHARS) -> list[Candidate]:
    """In the session's order."""
    most = max((said.share_with_prompt for said in messages), default=0) or 1
    scored = [(sum(map(mul, _message_clues(said, most, wanted), _MESSAGE_WEIGHTS)), said) for said in messages]
    reading = _Reading(talk)
    for score, said in sorted(_worth_reading(scored, read_chars), key=lambda pair: pair[1].order):
        reading.read(said, score)
    if not reading.found:
        return []
    clues = reading.clues(wanted)
    odds = np.exp(np.array(reading.message_scores) + sum(map(mul, clues, _SENTENCE_WEIGHTS)))
    columns = np.array([clues.context, odds / odds.sum()]).tolist()
    for candidate, context, chance in zip(reading.found, *columns, strict=True):
        candidate.context, candidate.chance = context, chance
    return reading.found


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


def _worth_reading(scored: list[tuple[float, Said]], room: int) -> Iterator[tuple[float, Said]]:
    """A message's own share stands in for those of its sentences, which are not yet known."""
    most = max((said.share for _, said in scored), default=0) or 1
    stand_in = float(_SENTENCE_WEIGHTS.own + _SENTENCE_WEIGHTS.line + _SENTENCE_WEIGHTS.context)
    for score, said in sorted(scored, key=lambda pair: -rounded(pair[0] + stand_in * pair[1].share / most)):
        size = min(len(said.message.text), _MESSAGE_CHARS)
        if size <= room:
            room -= size
            yield score, said


def _window_start(talk: Talk, text: str) -> int:
    """Where to read a very long message from: a little before its best match."""
    if len(text) <= _MESSAGE_CHARS:
        return 0
    match = excerpts.excerpt(text, talk.terms).start
    earliest = min(match - _MESSAGE_CHARS // 3, len(text) - _MESSAGE_CHARS)
    return 0 if earliest <= 0 else text.find("\n", earliest, match) + 1 or match


def _stems_held(talk: Talk, text: str, pieces: list[Sentence]) -> list[Stems]:
    starts = [piece.start for piece in pieces]
    held = [0] * len(pieces)
    for start, _, term in excerpts.places(text, talk.terms):
        if number := bisect_right(starts, start):
            held[number - 1] |= talk.bits[term.stem]
    return held
