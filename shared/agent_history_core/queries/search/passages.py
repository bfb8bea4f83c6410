"""Giving the first hits their passages. They share the room by their chances, so a sure one gets all of it."""

import math
from typing import NamedTuple

from agent_history_core.queries.common import excerpts
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.query_text import quoted_phrases
from agent_history_core.queries.common.question import Term
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.search import cues, quotations
from agent_history_core.queries.search.candidates import Candidate, candidates
from agent_history_core.queries.search.talk import Said, Talk
from agent_history_core.queries.search.types import Hit, Quotation, Search

_ROOM = 2600  # characters
_WEAK_ROOM = 350
_FURTHER_HIT_CHARS = 350  # what its heading and its labels take of the room
_DOUBT = 0.06  # a hit that scores this much less than another is e times less likely to be the right one
_SHARE_DOUBT = 0.2  # and so is one that holds this much less of the query
_LEAST_CHANCE = 0.2  # of a further hit whose session is worth reading


class Contender(NamedTuple):
    """A hit that may be the right one."""

    hit: Hit
    session: int
    share: float  # of the query


class _Read(NamedTuple):
    """What a contender's session has to offer."""

    hit: Hit
    chance: float
    messages: list[Said]
    sentences: list[Candidate]


class Passages:
    """Owns what one request's passages are chosen by."""

    def __init__(self, history: History, request: Search, terms: list[Term], visible: Visible) -> None:
        self._history, self._terms, self._visible = history, terms, visible
        self._said_by, self._wanted = request.said_by, cues.wanted_by(request.query)
        self._phrases = quoted_phrases(request.query)

    def add_to(self, contenders: list[Contender], is_strong: bool) -> None:
        """The first always gets some. Of a weak result, it alone does, and few."""
        (first, chance), *others = zip(contenders, _chances(contenders), strict=True)
        likely = [(contender, chance) for contender, chance in others if is_strong and chance >= _LEAST_CHANCE]
        reads = [self._read(*pair) for pair in [(first, chance), *likely]]
        room = _ROOM - _FURTHER_HIT_CHARS * len(likely) if is_strong else _WEAK_ROOM
        choices = quotations.likeliest([(read.chance, read.sentences) for read in reads], room)
        for read, chosen in zip(reads, choices, strict=True):
            if chosen or read.hit is first.hit:
                later = quotations.later_changes(chosen, read.sentences, read.messages) if is_strong else []
                read.hit.passages = self._with_excerpt(read.hit, quotations.quoted(self._history, chosen, later))
                read.hit.detailed = True

    def _read(self, contender: Contender, chance: float) -> _Read:
        talk = Talk(self._history, contender.session, self._terms, self._visible)
        messages = talk.messages()
        if self._said_by:
            messages = [said for said in messages if said.is_users == (self._said_by == "user")]
        return _Read(contender.hit, chance, messages, candidates(talk, messages, self._wanted))

    def _with_excerpt(self, hit: Hit, passages: list[Quotation]) -> list[Quotation]:
        """The excerpt stays if it shows what they do not: a quoted phrase, or a match in the work and not the talk."""
        texts = [passage.text for passage in passages]
        if not texts or not hit.passages:
            return passages or hit.passages
        excerpt = hit.passages[0]
        is_best_match = self._weight_shown(excerpt.text) >= max(map(self._weight_shown, texts))
        adds_a_phrase = any(
            excerpts.holds_phrase(excerpt.text, phrase) and not excerpts.holds_phrase(" ".join(texts), phrase)
            for phrase in self._phrases
        )
        if adds_a_phrase or (is_best_match and not excerpt.is_prose):
            return sorted([excerpt, *passages], key=lambda passage: passage.turn)
        return passages

    def _weight_shown(self, text: str) -> float:
        return math.fsum({term.stem: term.weight for _, _, term in excerpts.places(text, self._terms)}.values())


def _chances(contenders: list[Contender]) -> list[float]:
    odds = [math.exp(contender.hit.score / _DOUBT + contender.share / _SHARE_DOUBT) for contender in contenders]
    return [own / sum(odds) for own in odds]
