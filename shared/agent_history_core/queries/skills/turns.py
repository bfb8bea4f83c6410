"""Each session's turns with their steps, as the tables have them. They are kept until the session changes."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

import msgspec
from msgspec import Struct

from agent_history_core.index.projections import commands, edits
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.index.store import fingerprints
from agent_history_core.index.store.session_blocks import selected_by_session
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.index.store.withdrawn import TurnInFile
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.independence import families
from agent_history_core.queries.common.memory import Era, PackedMemory
from agent_history_core.queries.skills import step_keys

_OPENING_BLOCKS = 4


class SelectedSession(NamedTuple):
    """All that decides which turns a session has."""

    key: int
    family: str
    state: int
    blocks: tuple[int, ...]


class Turn(Struct, array_like=True, gc=False):
    """One turn of a session's own transcript, with the work of its subagents."""

    session: int
    sid: str
    number: int
    blocks: tuple[int, ...]  # its own, and then its subagents'
    opening: tuple[int, ...]  # the first few of its own
    keys: set[str]
    commands: int = 0
    edits: int = 0


_unpack = msgspec.msgpack.Decoder(Turn).decode


class PackedTurn(Struct, array_like=True, eq=False, gc=False):
    """What every request must know of a turn. It needs the rest of only a few."""

    started: int
    number: int
    is_withdrawn: bool
    has_steps: bool
    telling: tuple[str, ...]  # those of its keys that are
    of_opening: int  # a fingerprint of the messages there
    whole: bytes

    def unpacked(self) -> Turn:
        return _unpack(self.whole)


class Transcript(NamedTuple):
    """The selected turns of one of a session's own transcripts."""

    sid: str
    family: str
    fingerprint: int  # of all that
    turns: list[PackedTurn]


_TURNS = PackedMemory(6 << 20, tuple[str, list[list[PackedTurn]]])


def selected_sessions(snapshot: Snapshot, selection: Selection) -> list[SelectedSession]:
    family_of, states = families(snapshot), fingerprints.of_sessions(snapshot)
    return [
        SelectedSession(session, family_of[session], states[session], tuple(blocks))
        for session, blocks in selected_by_session(snapshot, selection).items()
    ]


def transcripts_of(history: History, era: Era, sessions: list[SelectedSession]) -> Iterator[Transcript]:
    for session in sessions:
        fingerprint = hash(session)
        sid, transcripts = _TURNS.recall(era, fingerprint, partial(_of_session, history, session))
        for number, turns in enumerate(transcripts):
            yield Transcript(sid, session.family, hash((fingerprint, number)), turns)


def _of_session(history: History, selected: SelectedSession) -> tuple[str, list[list[PackedTurn]]]:
    session, blocks = history.snapshot.session(selected.key), _by_turn(history, selected.blocks)
    turns = {place: _without_steps(refs) for place, refs in blocks.items()}
    _add_steps(history, turns.values(), session.project)
    contents = fingerprints.of_blocks(history.snapshot, selected.blocks)

    def packed(place: TurnInFile) -> PackedTurn:
        turn, first = turns[place], blocks[place][0]
        return PackedTurn(
            started=first.started,
            number=turn.number,
            is_withdrawn=history.is_withdrawn(first),
            has_steps=bool(turn.keys),
            telling=tuple(filter(step_keys.is_telling, turn.keys)),
            of_opening=hash(tuple(contents[block] for block in turn.opening)),
            whole=msgspec.msgpack.encode(turn),
        )

    return session.sid, [list(map(packed, places)) for _, places in groupby(sorted(turns), key=lambda place: place[0])]


def _without_steps(refs: list[BlockRef]) -> Turn:
    first, opening = refs[0], tuple(ref.id for ref in refs[:_OPENING_BLOCKS] if not ref.agent)
    return Turn(first.session, first.sid, first.session_turn, tuple(ref.id for ref in refs), opening, set())


def _by_turn(history: History, blocks: Iterable[int]) -> dict[TurnInFile, list[BlockRef]]:
    """A subagent's are left out unless its parent's turn is there."""
    found: dict[TurnInFile, list[BlockRef]] = {}
    for ref in sorted(history.snapshot.blocks(blocks), key=lambda ref: (ref.agent, ref.seq)):
        if not ref.agent:
            found.setdefault((ref.file, ref.turn), []).append(ref)
        elif (own := history.parent(ref)) and (own.file, own.turn) in found:
            found[own.file, own.turn].append(ref)
    return found


def _add_steps(history: History, turns: Iterable[Turn], project: str) -> None:
    by_block = {block: turn for turn in turns for block in turn.blocks}
    for block, name, command in commands.in_blocks(history.snapshot, by_block):
        turn = by_block[block]
        turn.keys.add(step_keys.command_key(name, command.split(commands.WORD_SEPARATOR)))
        turn.commands += 1
    for block, path, action, count in edits.counted_in(history.snapshot, by_block):
        turn, key = by_block[block], step_keys.edit_key(path, project)
        turn.keys.add(step_keys.folder_key(key) if action == "add" else key)
        turn.edits += count
