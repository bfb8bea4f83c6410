"""Reading a transcript through its source, in slices that are ready to be written."""

import math
import os
from collections import deque
from collections.abc import Callable, Container, Iterator
from contextlib import closing, suppress

import msgspec

from agent_history_core.errors import unexpected
from agent_history_core.extract.text import scrub, scrub_start
from agent_history_core.index import blocks
from agent_history_core.index.blocks import Block, StoredBlock
from agent_history_core.index.projections import Derived, derive_each
from agent_history_core.index.refresh.assembly import Assembly
from agent_history_core.index.slices import Job, Position, Slice
from agent_history_core.index.store.transcripts import scrubbed_facts
from agent_history_core.sources import SOURCES
from agent_history_core.sources.interface import NotReadyError, Reading, Transcript

_SLICE_CHARS = 1 << 20
_SLICE_BYTES = 64 << 20
_UNCHANGED_BYTES = 32 << 20  # compressed, that the first slice of a rewritten transcript may carry
Digests = Callable[[], Container[int]]  # of the blocks that the index has from a transcript; asked only at a restart


def read(job: Job, indexed: Digests = frozenset, budget: float = math.inf) -> Iterator[Slice]:
    """The last slice says so, and may hold a failure. Once more than `budget` bytes are read, it stops without one."""
    token = job.token
    try:
        saved = job.checkpoint.saved if job.checkpoint else None
        with closing(SOURCES[job.transcript.source].read(job.transcript, saved, scrub)) as reading:
            for piece in _Slicer(job, reading, indexed).slices(budget):
                yield piece
                token = piece.token
    except NotReadyError as reason:
        yield Slice(token, not_ready=str(reason))
    except OSError as error:
        yield Slice(token, error=error.strerror or type(error).__name__)
    except Exception as error:  # one transcript must never stop the rest
        yield Slice(token, error=f"reading it failed with an {unexpected(error)}")


def first_folder(transcript: Transcript) -> str:
    """The one in which a transcript begins; empty if it names none, or cannot be read."""
    with suppress(Exception), closing(SOURCES[transcript.source].read(transcript, None, scrub)) as reading:
        for events, _ in reading.batches():
            deque(events, maxlen=0)  # taking them is what gives the facts
            if reading.facts.cwd:
                return reading.facts.cwd
    return ""


class _Slicer:
    """Cuts a reading into slices of bounded work. A block that the index has already counts as none.

    So a rewritten transcript in which little has changed is one slice, and the writer sees all of it at once.
    """

    def __init__(self, job: Job, reading: Reading, indexed: Digests) -> None:
        self._job, self._reading = job, reading
        self._token, self._starts_anew = job.token, reading.starts_anew
        if job.checkpoint and not reading.starts_anew:
            open_blocks = [block.opened() for block in job.checkpoint.open_blocks]
            self._assembly = Assembly(reading, job.checkpoint.position, open_blocks)
        else:
            self._assembly = Assembly(reading, Position(), [])
        self._indexed = indexed() if reading.starts_anew else frozenset()
        self._bytes_read = 0  # since the last slice, like the next two
        self._unchanged: dict[int, StoredBlock] = {}  # by seq
        self._changed: dict[int, tuple[Block, StoredBlock]] = {}

    def slices(self, budget: float) -> Iterator[Slice]:
        assembly, facts = self._assembly, self._reading.facts
        checked: tuple[str, int] = ("", 0)
        for events, size in self._reading.batches():
            for event in events:
                assembly.add(event)
            self._bytes_read += size
            budget -= size
            folders = (facts.cwd, len(facts.later_folders))
            if folders != checked:  # an omitted transcript is read only until that shows
                if self._is_omitted():
                    break
                checked = folders
            if assembly.chars >= _SLICE_CHARS or self._bytes_read >= _SLICE_BYTES:
                self._compare_with_index(assembly.take())
                if self._is_full():
                    yield self._slice(last=False)
            if budget < 0:
                return
        yield self._slice(last=True)

    def _is_omitted(self) -> bool:
        return self._job.omissions.covers(self._job.transcript.source, self._reading.facts)

    def _compare_with_index(self, taken: list[Block]) -> None:
        for block in taken:
            stored = blocks.stored(block)
            if self._indexed and stored.digest() in self._indexed:
                self._unchanged[block.seq] = stored
                self._changed.pop(block.seq, None)
            else:
                self._changed[block.seq] = block, stored
                self._unchanged.pop(block.seq, None)

    def _is_full(self) -> bool:
        if not self._indexed:
            return True
        changed = [message for block, _ in self._changed.values() for message in block.messages]
        if sum(len(message.text) + len(message.output) for message in changed) >= _SLICE_CHARS:
            return True
        return sum(len(block.payload) for block in self._unchanged.values()) >= _UNCHANGED_BYTES

    def _slice(self, last: bool) -> Slice:
        reading = self._reading
        piece = Slice(
            after=self._token,
            token=int.from_bytes(os.urandom(8), signed=True),
            starts_anew=self._starts_anew,
            only_reread=self._starts_anew and _has_lost_nothing(self._job, reading),
            last=last,
            revision=reading.revision,
            modified=reading.modified,
            facts=scrubbed_facts(reading.facts),
            bytes_read=self._bytes_read,
            omitted=self._is_omitted(),
        )
        self._compare_with_index(self._assembly.take() + self._assembly.provisional())
        anchors, captions = reading.take_captions()
        if not piece.omitted:
            piece.cursor, piece.position = reading.cursor(), msgspec.structs.replace(self._assembly.position)
            piece.blocks = self._blocks()
            piece.anchors, piece.captions = anchors, [(key, scrub_start(title, 1000)) for key, title in captions]
        self._token, self._starts_anew = piece.token, False
        self._indexed = frozenset()  # the writer drops every old block that the first slice does not hold
        self._bytes_read, self._unchanged, self._changed = 0, {}, {}
        return piece

    def _blocks(self) -> list[tuple[StoredBlock, Derived | None]]:
        derived = derive_each((block for block, _ in self._changed.values()), bool(self._reading.facts.agent))
        found: list[tuple[StoredBlock, Derived | None]] = [(stored, None) for stored in self._unchanged.values()]
        found += zip((stored for _, stored in self._changed.values()), derived, strict=True)
        return sorted(found, key=lambda pair: pair[0].seq)


def _has_lost_nothing(job: Job, reading: Reading) -> bool:
    """Since an earlier release read it."""
    if job.earlier is None:
        return False
    revision, cursor = job.earlier
    source = SOURCES[job.transcript.source]
    return revision == reading.revision or (cursor is not None and source.is_intact(job.transcript, cursor))
