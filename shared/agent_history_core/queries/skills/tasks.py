"""History cut into tasks: a request, the turns that only went on with it, and the steps that were taken."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse
from operator import itemgetter
from typing import NamedTuple

from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.memory import Era, PackedMemory
from agent_history_core.queries.skills import calls, request_words, step_keys
from agent_history_core.queries.skills.turns import PackedTurn, SelectedSession, Transcript, Turn, transcripts_of
from agent_history_core.sources.events import Kind

MINIMUM_SESSIONS = 3
_LATEST_TURNS = 3000  # these are all read. Older ones are read only around a distinctive step that recurs
_SESSIONS_PER_STEP = 12
_TURNS_AROUND = 6
_LONGEST_TASK = 6  # in turns


@dataclass(eq=False, slots=True)
class Task:
    """What was done about one request. There are thousands, so what only a run needs is unpacked on demand."""

    packed_turns: list[PackedTurn]
    family: str
    order: tuple[int, str, int]
    request: str  # empty if the person's own words are not known
    terms: tuple[str, ...]
    telling: tuple[str, ...]  # those of its keys that are, each once
    before: "Task | None"  # there is no link back, since a cycle would outlive the request
    fingerprint: int  # of itself and of the tasks beside it

    @property
    def turns(self) -> list[Turn]:
        return [turn.unpacked() for turn in self.packed_turns]

    @property
    def keys(self) -> set[str]:
        return set(self.telling).union(*(turn.keys for turn in self.turns))


class _Opening(NamedTuple):
    """What a turn's first blocks say. No table has that."""

    goes_on: bool
    request: str
    terms: tuple[str, ...]
    calls: tuple[str, ...]


_OPENINGS = PackedMemory(4 << 20, _Opening)


def tasks_in(history: History, era: Era, sessions: list[SelectedSession]) -> list[Task]:
    transcripts = list(transcripts_of(history, era, sessions))
    wanted = _worth_reading(transcripts)
    return [
        task
        for transcript in transcripts
        for stretch in _around(transcript.turns, wanted)
        for task in _tasks(history, era, transcript, stretch)
    ]


def _worth_reading(transcripts: list[Transcript]) -> set[PackedTurn]:
    """Each step has a bound of its own, so that a rare workflow is not crowded out by the common ones."""
    placed = [(turn.started, one.sid, turn.number, one.family, turn) for one in transcripts for turn in one.turns]
    placed.sort(key=itemgetter(0, 1, 2), reverse=True)
    uses: dict[str, dict[str, PackedTurn]] = defaultdict(dict)
    for *_, family, turn in placed:
        for key in filterfalse(step_keys.is_edit, turn.telling):
            if len(uses[key]) < _SESSIONS_PER_STEP:
                uses[key].setdefault(family, turn)
    recurring = (by_family.values() for by_family in uses.values() if len(by_family) >= MINIMUM_SESSIONS)
    latest_first = list(map(itemgetter(-1), placed))
    working = [turn for turn in latest_first if turn.has_steps]
    return set(latest_first[:_LATEST_TURNS]).union(working[:_LATEST_TURNS], *recurring)


def _around(turns: list[PackedTurn], wanted: set[PackedTurn]) -> Iterator[range]:
    """The unbroken stretches of a transcript's turns that lie near a wanted one."""
    start = end = 0
    for place, turn in enumerate(turns):
        if turn in wanted:
            if place - _TURNS_AROUND > end:
                yield range(start, end)
                start = place - _TURNS_AROUND
            end = min(len(turns), place + _TURNS_AROUND + 1)
    yield range(start, end)


def _tasks(history: History, era: Era, transcript: Transcript, stretch: range) -> list[Task]:
    found: list[Task] = []
    for place in stretch:
        turn = transcript.turns[place]
        if turn.is_withdrawn:
            continue
        goes_on, request, terms, called = _OPENINGS.recall(era, turn.of_opening, partial(_opening, history, turn))
        telling, last = turn.telling + called, found[-1] if found else None
        if goes_on and last and len(last.packed_turns) < _LONGEST_TASK:
            last.packed_turns.append(turn)
            last.telling = tuple({*last.telling, *telling})
        else:
            order = turn.started, transcript.sid, turn.number
            fingerprint = hash((transcript.fingerprint, stretch, place))
            found.append(Task([turn], transcript.family, order, request, terms, telling, last, fingerprint))
    return found


def _opening(history: History, turn: PackedTurn) -> _Opening:
    blocks = sorted(history.snapshot.blocks(turn.unpacked().opening), key=lambda ref: ref.seq)
    first = next(history.shown(blocks[:1]), None)
    prompt = first.text if first and first.kind in (Kind.PROMPT, Kind.REMARK) else ""
    goes_on = request_words.is_follow_up(prompt)
    request = "" if goes_on else request_words.request_in(prompt)
    called = {key for message in history.shown(blocks) if not message.failed and (key := calls.call_key(message))}
    return _Opening(goes_on, request, tuple(request_words.terms_in(request)), tuple(called))
