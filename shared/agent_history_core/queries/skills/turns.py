"""Each session's turns with their steps, as the tables have them. They are kept until the session changes."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from msgspec import Struct

from agent_history_core.index.projections import commands, edits
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.index.store import fingerprints
from agent_history_core.index.store.session_blocks import selected_by_session
from agent_history_core.index.store.withdrawn import TurnInFile
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.independence import families
from agent_history_core.queries.common.memory import Era, PackedMemory
from agent_history_core.queries.skills import step_keys

_OPENING_BLOCKS = 4


class Turn(Struct, array_like=True, eq=False, gc=False):
    """One turn of a session's own transcript, with the work of its subagents."""

    session: int
    sid: str
    number: int
    started: int
    is_withdrawn: bool
    of_session: int  # a fingerprint of the session, and of which of its blocks are selected
    blocks: tuple[int, ...]  # its own, and then its subagents'
    opening: tuple[int, ...]  # the first few of its own
    of_opening: int  # a fingerprint of their messages
    keys: tuple[str, ...] = ()
    distinctive: tuple[str, ...] = ()  # those of the keys that are
    commands: int = 0
    edits: int = 0

    @property
    def order(self) -> tuple[int, str, int]:
        return self.started, self.sid, self.number


class Transcript(Struct):
    """The selected turns of one of a session's own transcripts."""

    family: str
    turns: list[Turn]


_TURNS = PackedMemory(5 << 20, list[list[Turn]])


def transcripts_in(history: History, era: Era, selection: Selection) -> Iterator[Transcript]:
    family_of, states = families(history.snapshot), fingerprints.of_sessions(history.snapshot)
    for session, blocks in selected_by_session(history.snapshot, selection).items():
        fingerprint = hash((states[session], *blocks))
        for turns in _TURNS.recall(era, fingerprint, partial(_of_session, history, session, blocks, fingerprint)):
            yield Transcript(family_of[session], turns)


def _of_session(history: History, session: int, blocks: list[int], fingerprint: int) -> list[list[Turn]]:
    contents = fingerprints.of_blocks(history.snapshot, blocks)

    def turn_of(refs: list[BlockRef]) -> Turn:
        first, opening = refs[0], tuple(ref.id for ref in refs[:_OPENING_BLOCKS] if not ref.agent)
        return Turn(
            session=session,
            sid=first.sid,
            number=first.session_turn,
            started=first.started,
            is_withdrawn=history.is_withdrawn(first),
            of_session=fingerprint,
            blocks=tuple(ref.id for ref in refs),
            opening=opening,
            of_opening=hash(tuple(contents[block] for block in opening)),
        )

    turns = {place: turn_of(refs) for place, refs in _by_turn(history, blocks).items()}
    _add_steps(history, list(turns.values()), history.session(session).project)
    return [[turns[place] for place in places] for _, places in groupby(sorted(turns), key=lambda place: place[0])]


def _by_turn(history: History, blocks: list[int]) -> dict[TurnInFile, list[BlockRef]]:
    """A subagent's are left out unless its parent's turn is there."""
    found: dict[TurnInFile, list[BlockRef]] = {}
    for ref in sorted(history.snapshot.blocks(blocks), key=lambda ref: (ref.agent, ref.seq)):
        if not ref.agent:
            found.setdefault((ref.file, ref.turn), []).append(ref)
        elif (own := history.parent(ref)) and (own.file, own.turn) in found:
            found[own.file, own.turn].append(ref)
    return found


def _add_steps(history: History, turns: list[Turn], project: str) -> None:
    by_block = {block: turn for turn in turns for block in turn.blocks}
    keys: dict[Turn, set[str]] = {turn: set() for turn in turns}
    for block, name, command in commands.in_blocks(history.snapshot, by_block):
        turn = by_block[block]
        keys[turn].add(step_keys.command_key(name, command.split(commands.WORD_SEPARATOR)))
        turn.commands += 1
    for block, path, action, count in edits.counted_in(history.snapshot, by_block):
        turn, key = by_block[block], step_keys.edit_key(path, project)
        keys[turn].add(step_keys.folder_key(key) if action == "add" else key)
        turn.edits += count
    for turn, taken in keys.items():
        turn.keys, turn.distinctive = tuple(taken), tuple(filter(step_keys.is_distinctive, taken))
