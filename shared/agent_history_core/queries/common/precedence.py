"""Originals go first: before a copy that another agent imported, and before a program's session that retells them."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice, pairwise

from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store import provenance
from agent_history_core.queries.common.caching import method_cache
from agent_history_core.queries.common.confidence import Match
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.ranking import Ranked
from agent_history_core.queries.common.scope import Visible
from agent_history_core.sources.events import Kind

RIVALS = 12  # the best of the people's hits, with which a program's is compared
_ABOUT_AS_WELL = 0.9  # of the share of the query that the program's turn holds
_QUOTED_SHARE = 0.6  # of the pairs of neighbouring words in a prompt or an answer
_FEWEST_PAIRS = 3
_ORIGINAL_CHARS, _RETELLING_CHARS = 400, 20_000  # that are compared, of a message and of a block
_WORD = re.compile(r"[^\W\u3000-\u9fff]+|[\u3040-\u9fff]")
_Pairs = set[tuple[str, str]]


class Originals:
    """Owns what a search may show once imported copies give way to the originals that it can see."""

    def __init__(self, history: History, visible: Visible) -> None:
        snapshot = history.snapshot
        self.copies = provenance.originals(snapshot)
        if self.copies and visible.allowed is not None:
            seen = provenance.sessions_among(snapshot, set(self.copies.values()), visible.allowed)
            self.copies = {copy: original for copy, original in self.copies.items() if original in seen}
        self.visible = _without(visible, provenance.copied_blocks(snapshot, self.copies)) if self.copies else visible


def led_by_people(history: History, visible: Visible) -> Visible:
    return _without(visible, provenance.machine_run_blocks(history.snapshot))


def _without(visible: Visible, blocks: set[int]) -> Visible:
    """They are left out as the asking turn's are."""
    return Visible(visible.allowed, visible.asking | blocks)


class Precedence:
    """Decides between a person's session and a program's. How often either has the words does not count."""

    def __init__(self, history: History, match: Callable[[BlockRef], Match]) -> None:
        self._history, self._match = history, cache(match)
        self._said_in, self._told_in = method_cache(self._said), method_cache(self._told, most=1)

    def is_machine_run(self, ref: BlockRef) -> bool:
        return provenance.is_machine_run(self._history.snapshot, ref.session)

    def goes_first(self, persons: BlockRef, programs: BlockRef) -> bool:
        """Whether the person's turn matches well, or about as well, or is retold in the program's."""
        match = self._match(persons)
        if match.is_strong or match.share >= _ABOUT_AS_WELL * self._match(programs).share:
            return True
        told = self._told_in(programs)
        return any(len(pairs & told) >= _QUOTED_SHARE * len(pairs) for pairs in self._said_in(persons))

    def ordered(self, ranking: Iterator[Ranked], of_people: Callable[[], Iterator[Ranked]]) -> Iterator[Ranked]:
        """A ranking of sessions with the people's moved up. Theirs alone is made when a program's session turns up."""
        people = cache(of_people)
        given: set[int] = set()
        rivals: list[Ranked] = []
        for ranked in ranking:
            while self.is_machine_run(ranked.ref):
                rivals = [rival for rival in rivals if rival.ref.session not in given]
                rivals += islice((rival for rival in people() if rival.ref.session not in given), RIVALS - len(rivals))
                first = next((rival for rival in rivals if self.goes_first(rival.ref, ranked.ref)), None)
                if first is None:
                    break
                given.add(first.ref.session)
                yield first._replace(score=ranked.score)
            if ranked.ref.session not in given:
                given.add(ranked.ref.session)
                yield ranked

    def _said(self, ref: BlockRef) -> list[_Pairs]:
        """Of the prompt and the closing answer of a turn, and of its session's first prompt."""
        history = self._history
        turn, opening = history.turn(ref.file, ref.turn), history.turn(ref.file, 1)
        prompts = [message.text for message in history.shown(turn[:1] + opening[:1]) if message.kind is Kind.PROMPT]
        said = [_pairs(text[:_ORIGINAL_CHARS]) for text in (*prompts, history.final_answer(turn))]
        return [pairs for pairs in said if len(pairs) >= _FEWEST_PAIRS]

    def _told(self, ref: BlockRef) -> _Pairs:
        """Of a block, and of the first of its transcript."""
        blocks = {ref, *self._history.turn(ref.file, 1)[:1]}
        texts = ("\n".join(f"{one.text}\n{one.output}" for one in self._history.shown([block])) for block in blocks)
        return set().union(*(_pairs(text[:_RETELLING_CHARS]) for text in texts))


def _pairs(text: str) -> _Pairs:
    """A quotation inside JSON has its line ends escaped."""
    return set(pairwise(_WORD.findall(text.replace("\\n", " ").lower())))
