"""Comparing a transcript that was read anew with the blocks that the index has from it."""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

from agent_history_core.extract.redact import MARK
from agent_history_core.index.blocks import StoredBlock, split_hashes, unpack
from agent_history_core.sources.events import Kind, Message


class OldBlock(NamedTuple):
    """A stored block, without its content."""

    id: int
    seq: int
    turn: int
    turn_key: int
    time: int
    branch: str
    digest: int | None
    inherited_mask: int | None


class Rewrite:
    """Sorts the old blocks into those that stay as they are, those that are updated in place and those that go."""

    def __init__(self, db: sqlite3.Connection, file: int, new: list[StoredBlock]) -> None:
        self._db, self._new = db, new
        select = f"SELECT {', '.join(OldBlock._fields)} FROM blocks WHERE file = ? ORDER BY seq DESC"
        old = list(map(OldBlock._make, db.execute(select, (file,))))
        self.kept = self._equal_blocks(old)  # each old one with its equal, which may stand elsewhere
        differing = [block for block in old if block not in self.kept]
        taken = {block.seq for block in self.kept.values()}
        headers = {_header(block) for block in new if block.seq not in taken}
        self.dropped = [block for block in differing if _header(block) not in headers]
        self._differing = differing

    def _equal_blocks(self, old: list[OldBlock]) -> dict[OldBlock, StoredBlock]:
        by_digest: dict[int | None, list[OldBlock]] = defaultdict(list)
        for block in old:
            if block.inherited_mask is not None:
                by_digest[block.digest].append(block)
        equal = {}
        for new in self._new if by_digest else ():
            if candidates := by_digest.get(new.digest()):
                equal[candidates.pop()] = new
        return equal

    def loses_a_message(self) -> bool:
        """Whether the old blocks hold something that the new ones do not, and that an archive should keep."""
        turns: dict[int, list[StoredBlock]] = defaultdict(list)
        for block in self._new:
            turns[block.turn_key].append(block)
        return any(self._has_more_than(old, turns[old.turn_key]) for old in self._differing)

    def _has_more_than(self, old: OldBlock, turn: list[StoredBlock]) -> bool:
        if not turn:
            return True
        query = "SELECT message_hashes, payload FROM contents WHERE block = ?"
        hashes, payload = self._db.execute(query, (old.id,)).fetchone()
        still_there = {found for block in turn for found in split_hashes(block.message_hashes)}
        missing = [position for position, found in enumerate(split_hashes(hashes)) if found not in still_there]
        if not missing:
            return False
        before, now = unpack(payload), [message for block in turn for message in unpack(block.payload)]
        return not all(any(_continues(message, before[position]) for message in now) for position in missing)


def _header(block: OldBlock | StoredBlock) -> tuple[int, int, int, int, str]:
    return block.seq, block.turn, block.turn_key, block.time, block.branch


def _continues(new: Message, old: Message) -> bool:
    """Some agents store their prose while it streams. Its last word may have been the first half of a secret."""
    if new.kind is not old.kind or old.kind not in (Kind.ANSWER, Kind.THOUGHT) or new.time != old.time:
        return False
    before_last_word = old.text.rpartition(" ")[0]
    was_a_secret = new.text.startswith(before_last_word) and MARK in new.text[len(before_last_word) :]
    return was_a_secret or new.text.startswith(old.text)
