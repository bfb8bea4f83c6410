"""Reading a transcript from its checkpoint, in slices that are ready to be written."""

import os
import zlib
from collections.abc import Iterator
from io import BufferedReader, RawIOBase
from typing import BinaryIO, cast

import msgspec
from msgspec import Struct

from agent_history_core.extract.text import scrub
from agent_history_core.index import blocks
from agent_history_core.index.blocks import StoredBlock
from agent_history_core.index.derive import Derived, derive
from agent_history_core.index.policy import Omissions
from agent_history_core.index.refresh.assembly import Assembly, Position
from agent_history_core.index.scan import Stamp, stamp
from agent_history_core.sources import SOURCES
from agent_history_core.sources.events import Facts
from agent_history_core.sources.formats.decoding import DECODE_ERRORS, decode_line, open_regular, salvage
from agent_history_core.system import limits, zstd

_SLICE_CHARS = 1 << 20
_SLICE_BYTES = 64 << 20
_EDGE_BYTES = 512
_ALWAYS_VERIFIED = 256 << 10
_CHUNK = 1 << 20


class Checkpoint(Struct):
    stamp: Stamp | None = None
    offset: int = 0
    checksum: int = 0  # of every byte before the offset
    edges: int = 0  # of the first and the last bytes before it
    skipping: bool = False  # the offset lies inside a line that is too long
    parser: bytes = b""
    position: Position = msgspec.field(default_factory=Position)


class Job(Struct):
    path: bytes
    source: str
    omissions: Omissions
    generation: str = ""
    offset: int = 0
    checkpoint: Checkpoint | None = None  # none: read from the start
    facts: Facts = msgspec.field(default_factory=Facts)
    open_blocks: list[StoredBlock] = []


class Slice(Struct):
    """The next piece of a file. It applies only to an index that still stands at `after`."""

    after: tuple[str, int]  # generation and offset
    generation: str = ""
    checkpoint: Checkpoint = msgspec.field(default_factory=Checkpoint)
    facts: Facts = msgspec.field(default_factory=Facts)
    blocks: list[tuple[StoredBlock, Derived]] = []
    anchors: list[tuple[int, int]] = []
    captions: list[tuple[int, str]] = []
    bytes_read: int = 0
    last: bool = True
    omitted: bool = False
    error: str = ""


def read(job: Job) -> Iterator[Slice]:
    after = (job.generation, job.offset)
    try:
        with open_regular(os.fsdecode(job.path)) as file:
            for piece in _Reading(job, file).slices():
                yield piece
                after = (piece.generation, piece.checkpoint.offset)
    except OSError as error:
        yield Slice(after, error=error.strerror or type(error).__name__)
    except Exception as error:  # One file must never stop the rest. The message is left out: it may quote history.
        yield Slice(after, error=f"reading it failed with {type(error).__name__}")


def checksum(file: BinaryIO | zstd.ZstdFile, length: int) -> int:
    file.seek(0)
    value = 0
    while length and (chunk := file.read(min(length, _CHUNK))):
        value, length = zlib.crc32(chunk, value), length - len(chunk)
    return -1 if length else value


def _edges(file: BinaryIO, offset: int) -> int:
    """Read around the buffer, which would fetch kilobytes for each of these."""
    descriptor, size, value = file.fileno(), min(offset, _EDGE_BYTES), 0
    back = os.lseek(descriptor, 0, os.SEEK_CUR)
    for start in (0, offset - size):
        os.lseek(descriptor, start, os.SEEK_SET)
        value = zlib.crc32(os.read(descriptor, size), value)
    os.lseek(descriptor, back, os.SEEK_SET)
    return value


class _Reading:
    def __init__(self, job: Job, file: BinaryIO) -> None:
        self._job, self._file = job, file
        self._stamp = stamp(os.fstat(file.fileno()))
        self._compressed = job.path.endswith(b".zst")
        self._after = (job.generation, job.offset)
        saved = job.checkpoint if job.checkpoint and self._continues(job.checkpoint) else None
        self._at = saved or Checkpoint()
        self._generation = job.generation if saved else os.urandom(8).hex()
        self._facts = job.facts if saved else Facts()
        self._parser = SOURCES[job.source].parser(os.fsdecode(job.path), self._facts, self._at.parser, scrub)
        self._assembly = Assembly(self._parser, self._at.position, [b.opened() for b in job.open_blocks if saved])
        self._begun = self._at.offset

    def _continues(self, saved: Checkpoint) -> bool:
        """Whether the bytes before the checkpoint are still the ones that were read."""
        old, new = saved.stamp, self._stamp
        if old is None or self._compressed or new.size < saved.offset:
            return False
        appended = new.inode == old.inode and new.size > old.size and (new.mtime > old.mtime or os.name == "nt")
        if (appended and saved.offset > _ALWAYS_VERIFIED) or (new == old and saved.offset < new.size):
            return _edges(self._file, saved.offset) == saved.edges
        return checksum(self._file, saved.offset) == saved.checksum

    def slices(self) -> Iterator[Slice]:
        self._file.seek(self._at.offset)
        stream: BinaryIO | zstd.ZstdFile = self._file
        if self._compressed:
            stream = zstd.ZstdFile(self._file)
        elif self._stamp.size - self._at.offset > _CHUNK // 16:
            stream = BufferedReader(cast(RawIOBase, self._file), _CHUNK // 4)
        at, assembly, checked = (
            self._at,
            self._assembly,
            not self._job.omissions.exclude and not self._job.omissions.sessions,
        )
        try:
            while (line := stream.readline(limits.LINE_BYTES)) and self._take(line):
                at.offset += len(line)
                at.checksum = zlib.crc32(line, at.checksum)
                if not checked and self._facts.cwd:
                    if self._job.omissions.covers(self._job.source, self._facts):
                        break
                    checked = True
                if assembly.chars >= _SLICE_CHARS or at.offset - self._begun >= _SLICE_BYTES:
                    yield self._slice(last=False)
        except (EOFError, zstd.ZstdError):
            self._facts.damaged += 1
        yield self._slice(last=True)

    def _take(self, line: bytes) -> bool:
        """Parse a line. False if it is the start of a record that is still being written."""
        whole, at, parser = line.endswith(b"\n"), self._at, self._parser
        if at.skipping or (not whole and len(line) >= limits.LINE_BYTES):
            self._facts.oversized += not at.skipping
            at.skipping = not whole
            return True
        if not whole and not self._is_complete(line):
            return False
        records, damaged = decode_line(line, parser.decode)
        self._facts.damaged += damaged
        for record in records:
            for event in parser.events(record):
                self._assembly.add(event)
        return True

    def _is_complete(self, line: bytes) -> bool:
        if not line.rstrip().endswith(b"}"):
            return False
        try:
            self._parser.decode(line)
        except DECODE_ERRORS:
            return not salvage(line)[1]
        return True

    def _slice(self, last: bool) -> Slice:
        at, facts, parser = self._at, self._facts, self._parser
        piece = Slice(self._after, self._generation, bytes_read=at.offset - self._begun, last=last)
        if self._job.omissions.covers(self._job.source, facts):
            piece.omitted, piece.checkpoint = True, Checkpoint(self._stamp)
            self._assembly.take()
        else:
            at.stamp, at.parser = self._stamp, parser.state()
            at.edges = 0 if self._compressed else _edges(self._file, at.offset)
            piece.checkpoint = msgspec.structs.replace(at, position=msgspec.structs.replace(at.position))
            piece.facts = _scrubbed(facts)
            piece.blocks = [
                (blocks.stored(block), derive(block.messages, 0, block.cwd, bool(facts.agent)))
                for block in self._assembly.take() + self._assembly.provisional()
            ]
            piece.anchors, piece.captions = parser.anchors, [(key, scrub(text[:1000])) for key, text in parser.captions]
        parser.anchors, parser.captions = [], []
        self._after, self._begun = (self._generation, piece.checkpoint.offset), at.offset
        return piece


def _scrubbed(facts: Facts) -> Facts:
    texts = {name: scrub(value[:4096]) for name, value in msgspec.structs.asdict(facts).items() if type(value) is str}
    return msgspec.structs.replace(facts, **texts)
