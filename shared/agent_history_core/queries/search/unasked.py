"""The passages that answer a prompt for which nobody searched. Silence costs nothing here, so the bar is higher."""

import re
from typing import NamedTuple

from agent_history_core.extract.prompt_kinds import PromptKind, kind_of
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import excerpts
from agent_history_core.queries.common.confidence import FRAME_WORDS
from agent_history_core.queries.common.curing.arguments import likeness
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import Term
from agent_history_core.queries.common.ranking import Signals
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.search import cues, quotations
from agent_history_core.queries.search.candidates import Candidate, candidates
from agent_history_core.queries.search.talk import Said, Talk
from agent_history_core.queries.search.types import Quotation, Search
from agent_history_core.queries.search.wording import Wording
from agent_history_core.sources.events import Kind

_SIGNALS = Signals(spelling=0, graph=0, pairs=0, stress=0)  # a correction is a guess, and the others take too long
_READ_CHARS = 12_000
_LEAST_CHANCE = 0.005  # of a sentence, that it is the answer
_LEAST_SHOWN = 0.45
_OWN_WORDS_CHARS = 600  # a longer prompt may hold pasted output or a fetched page
_GIVES_UP = re.compile(r"\bI (?:could|do|did|can)(?: ?not|n?['’]t) (?:find|know|tell|determine|work out)\b")
_CONTRADICTS = re.compile(
    r"\b(?:that|this|it|you)(?:['’]s|['’]re| is| are| was) (?:wrong|incorrect|mistaken|not (?:true|right|correct|it))\b"
    r"|^\W*(?:wrong|incorrect|not true|faux|falsch)\b|不[对對]|[错錯]了|違う",
    re.IGNORECASE,
)
_REPLY_CHARS = 100
_AN_ECHO = 0.7  # the share of their words from which an earlier prompt only asked the same


class _Bar(NamedTuple):
    """What a match must reach."""

    words: int  # telling ones, in the prompt
    in_the_turn: float  # the share of the prompt that the hit holds
    in_the_talk: float  # the share that one message holds, with its prompt


_BARS = {
    PromptKind.ABOUT_THE_PAST: _Bar(words=1, in_the_turn=0.66, in_the_talk=0.55),
    PromptKind.QUESTION: _Bar(words=3, in_the_turn=0.75, in_the_talk=0.6),
    PromptKind.TOPIC: _Bar(words=3, in_the_turn=0.9, in_the_talk=0.75),
}


class Recalled(NamedTuple):
    """What one session said in answer."""

    ref: BlockRef
    passages: list[Quotation]


def answer_to(history: History, prompt: str, visible: Visible, room: int) -> Recalled | None:
    """From the person's words and the agent's answers alone."""
    if (bar := _BARS.get(kind_of(prompt))) is None:
        return None
    wording = Wording(history, Search(query=prompt), prompt, visible, _SIGNALS)
    terms = wording.question.terms
    if sum(term.stem not in FRAME_WORDS for term in terms) < bar.words:
        return None
    best = next(wording.ranked(), None)
    if best is None or wording.match(best.ref).share < bar.in_the_turn:
        return None
    talk = Talk(history, best.ref.session, terms, visible)
    messages = [said for said in talk.messages() if _may_be_quoted(history, said, prompt)]
    if max((said.share_with_prompt for said in messages), default=0) < bar.in_the_talk:
        return None
    found = candidates(talk, messages, cues.wanted_by(prompt), _READ_CHARS)
    likely = [
        candidate for candidate in found if candidate.chance >= _LEAST_CHANCE and not _GIVES_UP.search(candidate.text)
    ]
    [chosen] = quotations.likeliest([(1.0, likely)], room)
    if _share_shown(history, chosen, terms) < _LEAST_SHOWN:
        return None
    if _was_contradicted(history, max(chosen, key=lambda candidate: candidate.chance).said.ref):
        return None
    later = quotations.later_changes(chosen, found, messages)
    if later:  # what overruled the answer must not be what has no room
        [chosen] = quotations.likeliest([(1.0, likely)], room - sum(len(one.text) for one in later))
    return Recalled(best.ref, quotations.quoted(history, chosen, later)) if chosen else None


def _share_shown(history: History, chosen: list[Candidate], terms: list[Term]) -> float:
    """Of the prompt, in the sentences and the requests that they answer. A long document has any words somewhere."""
    requests = (history.request(ref, _OWN_WORDS_CHARS) for ref in {candidate.said.ref for candidate in chosen})
    text = "\n".join([*(candidate.text for candidate in chosen), *requests])
    shown = {term.stem for _, _, term in excerpts.places(text, terms)}
    telling = [term for term in terms if term.stem not in FRAME_WORDS]
    return sum(term.weight for term in telling if term.stem in shown) / sum(term.weight for term in telling)


def _was_contradicted(history: History, ref: BlockRef) -> bool:
    """Whether the person's next words said that it is wrong."""
    reply = next(history.shown(history.turn(ref.file, ref.turn + 1)[:1]), None)
    return reply is not None and bool(_CONTRADICTS.search(reply.text[:_REPLY_CHARS]))


def _may_be_quoted(history: History, said: Said, prompt: str) -> bool:
    if said.ref.agent or history.is_withdrawn(said.ref):
        return False
    if said.is_users:
        words = said.message.text
        return len(words) <= _OWN_WORDS_CHARS and likeness(words.lower(), prompt.lower()) < _AN_ECHO
    return said.message.kind is Kind.ANSWER
