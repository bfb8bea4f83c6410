"""What was said in one session about a query: the messages worth reading closely, and which terms each holds."""

import math
from collections import defaultdict

import msgspec

from agent_history_core.index.passages import BLOCK_SHIFT, OUTPUT_BIT, Field, field_of, position_of, rows_within
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common.confidence import FRAME_WORDS
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.query_text import stems_of
from agent_history_core.queries.common.question import Term
from agent_history_core.queries.common.ranking import rounded
from agent_history_core.queries.common.scope import Visible
from agent_history_core.sources.events import Kind, Message

_USERS_KINDS = (Kind.PROMPT, Kind.REMARK)
_PROSE = (*_USERS_KINDS, Kind.ANSWER, Kind.THOUGHT, Kind.NOTE)
_BLOCKS_READ = 20
_LONG_SESSION = 2000  # blocks
_MATCHES_OF_A_LONG_SESSION = 100
_SHORT_PROMPT = 200
_MESSAGES_PER_MATCH = 1.5  # estimates how many messages a session has, from those that match
_AFTER_A_MATCH = 0.8  # what a turn's opening is worth reading for, beside the turn before it
_LEAST_CLOSENESS = 0.2
_UNTELLING = 0.4  # the weight of a word that frames the question, or names the project
_Turn = tuple[int, int]  # a transcript, and a turn in it
Stems = int  # some of the query's, with a bit for each


class Said(msgspec.Struct, frozen=True):
    """A message of prose in its place. Each share is of the query's weight."""

    ref: BlockRef
    position: int
    message: Message
    share: float
    share_with_prompt: float  # what it and its turn's prompt hold together
    share_before: float  # of the message before it
    share_of_turn_before: float
    closes_turn: bool
    lateness: float  # from 0 at the session's start to 1 at its end

    @property
    def order(self) -> tuple[tuple[int, str, int, int], int]:
        return self.ref.order, self.position

    @property
    def closeness(self) -> float:
        """How near it comes to the query, by itself or by what it follows."""
        return max(self.share_with_prompt, self.share_before, self.share_of_turn_before)

    @property
    def is_users(self) -> bool:
        return self.message.kind in _USERS_KINDS and not self.ref.agent

    @property
    def is_short_prompt(self) -> bool:
        return self.is_users and len(self.message.text) < _SHORT_PROMPT


class _Shares(dict[Stems, float]):
    """The share of the query's weight that some stems hold. The same few combinations are asked for again and again."""

    def __init__(self, weights: dict[Stems, float]) -> None:
        self._weights = weights

    def __missing__(self, stems: Stems) -> float:
        self[stems] = share = math.fsum([weight for bit, weight in self._weights.items() if stems & bit])
        return share


class Talk:
    """Owns the weight of each term within a session, where a word that every message holds tells little."""

    def __init__(self, history: History, session: int, terms: list[Term], visible: Visible) -> None:
        self._history = history
        refs = _blocks_to_weigh(history, session, terms, visible)
        self._refs = {ref.id: ref for ref in sorted(refs, key=lambda ref: ref.order) if ref.id in visible}
        self.bits = {term.stem: 1 << number for number, term in enumerate(terms)}
        self._in_message: dict[tuple[int, int], Stems] = defaultdict(int)  # by block and position
        self._in_block: dict[int, Stems] = defaultdict(int)
        self._in_turn: dict[_Turn, Stems] = defaultdict(int)
        self._in_prompt: dict[_Turn, Stems] = defaultdict(int)
        uses = {term.stem: self._locate(term) for term in terms}
        self.terms = [term for term in terms if uses[term.stem]]
        untelling = FRAME_WORDS.union(stems_of(history.session(session).project))
        weights = {term.stem: math.sqrt(term.weight) * self._rarity(uses[term.stem]) for term in terms}
        for stem in untelling.intersection(weights):
            weights[stem] *= _UNTELLING
        total = sum(weights.values())
        self.share = _Shares({self.bits[stem]: weight / total for stem, weight in weights.items()}).__getitem__

    def messages(self) -> list[Said]:
        """Those of the most promising blocks that come near the query, in the session's order."""
        last_blocks = {_turn_of(ref): ref.id for ref in self._refs.values()}
        chosen = self._promising_blocks(last_blocks)
        found: list[Said] = []
        for number, ref in enumerate(self._refs.values()):
            if ref.id in chosen:
                share_before = found[-1].share if found and _follows(ref, found[-1].ref) else 0.0
                found += self._in(ref, number, share_before, is_last=last_blocks[_turn_of(ref)] == ref.id)
        return [said for said in found if said.closeness >= _LEAST_CLOSENESS]

    def _rarity(self, uses: int) -> float:
        """A word that the talk lacks still weighs a little, so that a session which only brushes the query shows it."""
        return math.log(1 + _MESSAGES_PER_MATCH * len(self._in_message) / uses) if uses else 1.0

    def _locate(self, term: Term) -> int:
        """Note the prose that holds a term, and count it."""
        rows = [row for row in rows_within(term.rows, self._refs) if _is_prose(row)]
        bit = self.bits[term.stem]
        for row in rows:
            ref = self._refs[row >> BLOCK_SHIFT]
            self._in_message[ref.id, position_of(row)] |= bit
            self._in_block[ref.id] |= bit
            self._in_turn[_turn_of(ref)] |= bit
            if field_of(row) == Field.PROMPT:
                self._in_prompt[_turn_of(ref)] |= bit
        return len(rows)

    def _promising_blocks(self, last_blocks: dict[_Turn, int]) -> set[int]:
        """Those that hold much of the query, and those that close or follow a turn that does."""
        first_blocks = {_turn_of(ref): ref.id for ref in reversed(self._refs.values())}
        promise = {block: self.share(stems) for block, stems in self._in_block.items()}
        for (file, turn), stems in self._in_turn.items():
            share, following = self.share(stems), (file, turn + 1)
            worth = [(last_blocks[file, turn], share)]
            if following in first_blocks:
                worth += [(blocks[following], _AFTER_A_MATCH * share) for blocks in (first_blocks, last_blocks)]
            for block, value in worth:
                promise[block] = max(promise.get(block, 0), value)
        latest_first = reversed(self._refs)
        return set(sorted(latest_first, key=lambda block: -rounded(promise.get(block, 0)))[:_BLOCKS_READ])

    def _in(self, ref: BlockRef, number: int, share_before: float, is_last: bool) -> list[Said]:
        """One block's prose. `number` is the block's place in the session."""
        messages = self._history.messages(ref.id)
        prose = [(place, message) for place, message in enumerate(messages) if message.kind in _PROSE and message.text]
        answers = [place for place, message in prose if message.kind is Kind.ANSWER]
        in_prompt = self._in_prompt.get(_turn_of(ref), 0)
        share_of_turn_before = self.share(self._in_turn.get((ref.file, ref.turn - 1), 0))
        found = []
        for place, message in prose:
            stems = self._in_message.get((ref.id, place), 0)
            shares = (self.share(stems), self.share(stems | in_prompt), share_before, share_of_turn_before)
            closes_turn = is_last and place in answers[-1:]
            lateness = (number + place / len(messages)) / len(self._refs)
            found.append(Said(ref, place, message, *shares, closes_turn, lateness))
            share_before = found[-1].share
        return found


def _blocks_to_weigh(history: History, session: int, terms: list[Term], visible: Visible) -> list[BlockRef]:
    """All of a session's. Of a very long one, the turns that hold the rarest terms, and the turn after each."""
    snapshot = history.snapshot
    every = snapshot.selected_block_ids(Selection(session=session))
    if len(every) <= _LONG_SESSION:
        return snapshot.blocks(every)
    matched: set[int] = set()
    for term in terms:
        holding = ({row >> BLOCK_SHIFT for row in term.rows} & every) - matched
        shown = (block for block in holding if block in visible)
        matched |= snapshot.latest_block_ids(shown, _MATCHES_OF_A_LONG_SESSION - len(matched))
    turns = {(ref.file, ref.turn + step) for ref in snapshot.blocks(matched) for step in (0, 1)}
    return [ref for turn in sorted(turns) for ref in snapshot.blocks_of_turn(*turn)]


def _is_prose(row: int) -> bool:
    return field_of(row) <= Field.NOTE and not row & OUTPUT_BIT


def _turn_of(ref: BlockRef) -> _Turn:
    return ref.file, ref.turn


def _follows(ref: BlockRef, earlier: BlockRef) -> bool:
    return (ref.file, ref.seq) == (earlier.file, earlier.seq + 1)
