"""History cut into tasks: a request, the turns that only went on with it, and the steps that were taken."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from agent_history_core.index.projections import commands, edits
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.independence import families
from agent_history_core.queries.skills import calls, request_words, step_keys
from agent_history_core.sources.events import Kind

MINIMUM_SESSIONS = 3
_LATEST_TURNS = 3000  # these are all read. Older ones are read only around a distinctive step that recurs
_SESSIONS_PER_STEP = 12
_TURNS_AROUND = 6
_BLOCKS_WITH_CALLS = 4  # no table has the calls, so they are looked for in the first blocks of each turn that is read
_LONGEST_TASK = 6  # in turns


@dataclass(eq=False)
class Turn:
    """One turn of a session's own transcript, with the work of its subagents."""

    blocks: list[BlockRef]
    family: str
    keys: set[str] = field(default_factory=set)
    commands: int = 0
    edits: int = 0

    @property
    def ref(self) -> BlockRef:
        return self.blocks[0]

    @property
    def order(self) -> tuple[int, str, int]:
        return self.ref.started, self.ref.sid, self.ref.session_turn


@dataclass(eq=False)
class Task:
    """What was done about one request."""

    turns: list[Turn]
    request: str  # empty if the person's own words are not known
    terms: frozenset[str]
    keys: set[str]
    before: "Task | None" = None
    after: "Task | None" = None

    @property
    def family(self) -> str:
        return self.turns[0].family

    @property
    def order(self) -> tuple[int, str, int]:
        return self.turns[0].order


def tasks_in(history: History, selection: Selection) -> list[Task]:
    """The earliest first."""
    transcripts = _turns_by_transcript(history, selection)
    wanted = _worth_reading([turn for turns in transcripts for turn in turns])
    found = [task for turns in transcripts for stretch in _around(turns, wanted) for task in _tasks(history, stretch)]
    return sorted(found, key=lambda task: task.order)


def _turns_by_transcript(history: History, selection: Selection) -> list[list[Turn]]:
    family_of = families(history.snapshot)
    turns: dict[tuple[int, int], Turn] = {}
    by_block: dict[int, Turn] = {}
    for ref in sorted(history.snapshot.selected_blocks(selection), key=lambda ref: (ref.agent, ref.seq)):
        own = history.parent(ref)
        if own and not ref.agent:
            turns.setdefault((ref.file, ref.turn), Turn([], family_of[ref.session]))
        if own and (turn := turns.get((own.file, own.turn))):
            turn.blocks.append(ref)
            by_block[ref.id] = turn
    for step in commands.in_order(history.snapshot, selection):
        if turn := by_block.get(step.block):
            turn.keys.add(step_keys.command_key(step.name, step.command.split(commands.WORD_SEPARATOR)))
            turn.commands += 1
    for edit in edits.in_blocks(history.snapshot, by_block):
        key = step_keys.edit_key(edit.path, edit.project)
        turn = by_block[edit.ref.id]
        turn.keys.add(step_keys.folder_key(key) if edit.action == "add" else key)
        turn.edits += 1
    return [[turns[place] for place in places] for _, places in groupby(sorted(turns), key=lambda place: place[0])]


def _worth_reading(turns: list[Turn]) -> set[Turn]:
    """Each step has a bound of its own, so that a rare workflow is not crowded out by the common ones."""
    latest_first = sorted(turns, key=lambda turn: turn.order, reverse=True)
    uses: dict[str, dict[str, Turn]] = defaultdict(dict)
    for turn in latest_first:
        for key in filter(step_keys.is_distinctive, turn.keys):
            if len(uses[key]) < _SESSIONS_PER_STEP:
                uses[key].setdefault(turn.family, turn)
    recurring = (by_family.values() for by_family in uses.values() if len(by_family) >= MINIMUM_SESSIONS)
    working = [turn for turn in latest_first if turn.keys]
    return set(latest_first[:_LATEST_TURNS]).union(working[:_LATEST_TURNS], *recurring)


def _around(turns: list[Turn], wanted: set[Turn]) -> Iterator[list[Turn]]:
    """The unbroken stretches of a transcript's turns that lie near a wanted one."""
    places = [place for place, turn in enumerate(turns) if turn in wanted]
    near = {other for place in places for other in range(place - _TURNS_AROUND, place + _TURNS_AROUND + 1)}
    for is_near, stretch in groupby(enumerate(turns), key=lambda placed: placed[0] in near):
        if is_near:
            yield [turn for _, turn in stretch]


def _tasks(history: History, turns: Iterable[Turn]) -> list[Task]:
    found: list[Task] = []
    for turn in turns:
        if history.is_withdrawn(turn.ref):
            continue
        prompt = prompt_of(history, turn)
        turn.keys |= _calls_in(history, turn)
        goes_on = request_words.is_follow_up(prompt)
        if goes_on and found and len(found[-1].turns) < _LONGEST_TASK:
            found[-1].turns.append(turn)
            found[-1].keys |= turn.keys
            continue
        request = "" if goes_on else request_words.request_in(prompt)
        task = Task([turn], request, request_words.terms_in(request), set(turn.keys))
        if found:
            task.before, found[-1].after = found[-1], task
        found.append(task)
    return found


def _calls_in(history: History, turn: Turn) -> set[str]:
    own = [ref for ref in turn.blocks[:_BLOCKS_WITH_CALLS] if not ref.agent]
    return {key for message in history.shown(own) if not message.failed and (key := calls.call_key(message))}


def prompt_of(history: History, turn: Turn) -> str:
    first = next(history.shown(turn.blocks[:1]), None)
    return first.text if first and first.kind in (Kind.PROMPT, Kind.REMARK) else ""
