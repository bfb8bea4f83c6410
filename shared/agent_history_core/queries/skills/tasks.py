"""History cut into tasks: a request, the turns that only went on with it, and the steps that were taken."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.memory import Era, PackedMemory
from agent_history_core.queries.skills import calls, request_words, step_keys
from agent_history_core.queries.skills.turns import Transcript, Turn, transcripts_in
from agent_history_core.sources.events import Kind

MINIMUM_SESSIONS = 3
_LATEST_TURNS = 3000  # these are all read. Older ones are read only around a distinctive step that recurs
_SESSIONS_PER_STEP = 12
_TURNS_AROUND = 6
_LONGEST_TASK = 6  # in turns


@dataclass(eq=False, slots=True)
class Task:
    """What was done about one request."""

    turns: list[Turn]
    family: str
    order: tuple[int, str, int]
    request: str  # empty if the person's own words are not known
    terms: frozenset[str]
    keys: set[str]
    telling: set[str]  # those of the keys that are
    before: "Task | None"  # there is no link back, since a cycle would outlive the request
    fingerprint: int  # of itself and of the tasks beside it


class _Opening(NamedTuple):
    """What a turn's first blocks say. No table has that."""

    goes_on: bool
    request: str
    terms: frozenset[str]
    calls: tuple[str, ...]


_OPENINGS = PackedMemory(4 << 20, _Opening)


def tasks_in(history: History, era: Era, selection: Selection) -> list[Task]:
    """The earliest first."""
    transcripts = list(transcripts_in(history, era, selection))
    wanted = _worth_reading(transcripts)
    found = [
        task
        for transcript in transcripts
        for stretch in _around(transcript.turns, wanted)
        for task in _tasks(history, era, stretch, transcript.family)
    ]
    return sorted(found, key=lambda task: task.order)


def _worth_reading(transcripts: list[Transcript]) -> set[Turn]:
    """Each step has a bound of its own, so that a rare workflow is not crowded out by the common ones."""
    family_of = {turn: transcript.family for transcript in transcripts for turn in transcript.turns}
    latest_first = sorted(family_of, key=lambda turn: turn.order, reverse=True)
    uses: dict[str, dict[str, Turn]] = defaultdict(dict)
    for turn in latest_first:
        for key in turn.distinctive:
            if len(uses[key]) < _SESSIONS_PER_STEP:
                uses[key].setdefault(family_of[turn], turn)
    recurring = (by_family.values() for by_family in uses.values() if len(by_family) >= MINIMUM_SESSIONS)
    working = [turn for turn in latest_first if turn.keys]
    return set(latest_first[:_LATEST_TURNS]).union(working[:_LATEST_TURNS], *recurring)


def _around(turns: list[Turn], wanted: set[Turn]) -> Iterator[list[Turn]]:
    """The unbroken stretches of a transcript's turns that lie near a wanted one."""
    start = end = 0
    for place, turn in enumerate(turns):
        if turn in wanted:
            if place - _TURNS_AROUND > end:
                yield turns[start:end]
                start = place - _TURNS_AROUND
            end = place + _TURNS_AROUND + 1
    yield turns[start:end]


def _tasks(history: History, era: Era, turns: list[Turn], family: str) -> list[Task]:
    found: list[Task] = []
    for turn in turns:
        if turn.is_withdrawn:
            continue
        goes_on, request, terms, called = _OPENINGS.recall(era, turn.of_opening, partial(_opening, history, turn))
        if not (goes_on and found and len(found[-1].turns) < _LONGEST_TASK):
            fingerprint = hash((turn.of_session, family, turns[0].blocks, turn.blocks, turns[-1].blocks))
            before = found[-1] if found else None
            found.append(Task([], family, turn.order, request, terms, set(), set(), before, fingerprint))
        task = found[-1]
        task.turns.append(turn)
        task.keys.update(turn.keys, called)
        task.telling.update(turn.distinctive, filter(step_keys.is_edit, turn.keys), called)
    return found


def _opening(history: History, turn: Turn) -> _Opening:
    refs = history.refs(turn.opening)
    blocks = [refs[block] for block in turn.opening]
    first = next(history.shown(blocks[:1]), None)
    prompt = first.text if first and first.kind in (Kind.PROMPT, Kind.REMARK) else ""
    goes_on = request_words.is_follow_up(prompt)
    request = "" if goes_on else request_words.request_in(prompt)
    called = {key for message in history.shown(blocks) if not message.failed and (key := calls.call_key(message))}
    return _Opening(goes_on, request, request_words.terms_in(request), tuple(called))
