"""JSON lines that an agent appends to. A reading goes on from its offset, unless the bytes before that have changed."""

import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader, RawIOBase
from itertools import chain
from typing import Any, BinaryIO, ClassVar, cast

import msgspec
from msgspec import Struct

from agent_history_core.sources.events import Event, Facts, Message
from agent_history_core.sources.formats.decoding import DECODE_ERRORS, decode_line, open_regular, salvage
from agent_history_core.sources.formats.files import FileSource
from agent_history_core.sources.interface import Batch, Reading, Saved, Scrub, Transcript
from agent_history_core.system import limits, zstd
from agent_history_core.system.stamps import Stamp, signature, stamp

_COMPRESSED = ".zst"
_NEWLINE = ord("\n")
_UNPACKED_TIMES = 10  # a compressed file's content, at a guess
_EDGE_BYTES = 512
_ALWAYS_VERIFIED_BYTES = 256 << 10
_CHUNK_BYTES = 1 << 20
_WORTH_A_LARGE_BUFFER = 64 << 10


class Parser(ABC):
    """Turns one file's lines into events, and can stop and resume at any line."""

    def __init__(self, path: str, facts: Facts, state: bytes, scrub: Callable[[str], str]) -> None:
        self.path = path
        self.facts = facts
        self.scrub = scrub  # applied to any history text that is kept in the state
        self.anchors: list[tuple[int, int]] = []  # (key, time) of records that a title elsewhere may name
        self.captions: list[tuple[int, str]] = []  # (anchor key, title)

    @abstractmethod
    def decode(self, line: bytes) -> Any:
        """Decode a line without changing any state. Raises what msgspec raises."""

    @abstractmethod
    def events(self, record: Any) -> Iterator[Event]:
        """Yield what a decoded line holds."""

    @abstractmethod
    def origin(self, message: Message, turn: int) -> str:
        """Name the turn that the message just yielded begins: alike in a fork's copy, and like nothing else."""

    @abstractmethod
    def state(self) -> bytes:
        """What a new parser needs in order to go on from here."""

    def waiting(self) -> list[Message]:
        """Prompts that were typed but have no place in the conversation yet."""
        return []


class JsonLinesSource(FileSource):
    """A source of files with one record a line, plain or compressed. A subclass gives `role` and a `parser`."""

    parser: ClassVar[type[Parser]]

    def concerned(self, home: str, changed: str) -> Iterable[str]:
        """A plain file hides its compressed twin, so a change to one concerns both."""
        plain = changed.removesuffix(_COMPRESSED)
        return (plain, plain + _COMPRESSED) if plain.endswith(".jsonl") else (changed,)

    def transcript(self, home: str, path: str, found: Stamp) -> Transcript:
        size = found.size * _UNPACKED_TIMES if path.endswith(_COMPRESSED) else found.size
        return Transcript(self.name, home, path, "", signature(found), size, found.mtime / 1e9)

    def read(self, transcript: Transcript, saved: Saved | None, scrub: Scrub) -> Reading:
        file = open_regular(transcript.path)
        try:
            return _LinesReading(file, transcript.path, self.parser, saved, scrub)
        except BaseException:
            file.close()
            raise

    def is_intact(self, transcript: Transcript, cursor: bytes) -> bool:
        at = _decode_cursor(cursor)
        try:
            with open_regular(transcript.path) as file:
                content = zstd.ZstdFile(file) if transcript.path.endswith(_COMPRESSED) else file
                return _checksum(content, at.offset) == at.checksum
        except (OSError, EOFError, zstd.ZstdError):
            return True  # it is reported as unreadable or damaged already


class _Cursor(Struct):
    """Stored in the index, under these names."""

    stamp: Stamp | None = None
    offset: int = 0
    checksum: int = 0  # of every byte before the offset
    edges: int = 0  # of the first and the last bytes before it
    skipping: bool = False  # the offset lies inside a line that is too long
    parser: bytes = b""


_decode_cursor = msgspec.msgpack.Decoder(_Cursor).decode


class _LinesReading(Reading):
    def __init__(self, file: BinaryIO, path: str, parser: type[Parser], saved: Saved | None, scrub: Scrub) -> None:
        self._file, self._compressed = file, path.endswith(_COMPRESSED)
        self._stamp = stamp(os.fstat(file.fileno()))
        self._at, facts, starts_anew = _Cursor(), Facts(), True
        if saved and self._continues(cursor := _decode_cursor(saved.cursor)):
            self._at, facts, starts_anew = cursor, saved.facts, False
        super().__init__(signature(self._stamp), self._stamp.mtime / 1e9, facts, starts_anew)
        self._parser = parser(path, facts, self._at.parser, scrub)

    def _continues(self, saved: _Cursor) -> bool:
        """Whether the bytes before the cursor are still the ones that were read."""
        old, new = saved.stamp, self._stamp
        if old is None or self._compressed or new.size < saved.offset:
            return False
        appended = new.inode == old.inode and new.size > old.size and (new.mtime > old.mtime or os.name == "nt")
        was_interrupted = new == old and saved.offset < new.size
        if was_interrupted or (appended and saved.offset > _ALWAYS_VERIFIED_BYTES):
            return _edges(self._file, saved.offset) == saved.edges
        return _checksum(self._file, saved.offset) == saved.checksum

    def batches(self) -> Iterator[Batch]:
        stream, at = self._stream(), self._at
        try:
            while line := stream.readline(limits.LINE_BYTES):
                events = self._events(line)
                if events is None:
                    return
                at.offset += len(line)
                at.checksum = zlib.crc32(line, at.checksum)
                yield Batch(events, len(line))
        except (EOFError, zstd.ZstdError):
            self.facts.damaged += 1

    def _stream(self) -> BinaryIO | zstd.ZstdFile:
        self._file.seek(self._at.offset)
        if self._compressed:
            return zstd.ZstdFile(self._file)
        if self._stamp.size - self._at.offset > _WORTH_A_LARGE_BUFFER:
            self._file = BufferedReader(cast(RawIOBase, self._file), _CHUNK_BYTES // 4)
        return self._file

    def _events(self, line: bytes) -> Iterator[Event] | None:
        """Nearly every line is one whole record, and takes the short way."""
        parser = self._parser
        if line[-1] == _NEWLINE and not self._at.skipping:
            try:
                record = parser.decode(line)
            except DECODE_ERRORS:
                pass
            else:
                return parser.events(record)
        records = self._records(line)
        return None if records is None else chain.from_iterable(map(parser.events, records))

    def _records(self, line: bytes) -> list[Any] | None:
        """A line's decoded records; None if it is the start of one that is still being written."""
        has_ended, at = line.endswith(b"\n"), self._at
        if not at.skipping and not has_ended and len(line) >= limits.LINE_BYTES:
            self.facts.oversized += 1
            at.skipping = True
        if at.skipping:
            at.skipping = not has_ended
            return []
        if not has_ended and not self._is_complete(line):
            return None
        records, damaged = decode_line(line, self._parser.decode)
        if damaged:
            self.facts.damaged += 1
        return records

    def _is_complete(self, line: bytes) -> bool:
        if not line.rstrip().endswith(b"}"):
            return False
        try:
            self._parser.decode(line)
        except DECODE_ERRORS:
            _, damaged = salvage(line)
            return not damaged
        return True

    def turn_name(self, first: Message, turn: int) -> str:
        return self._parser.origin(first, turn)

    def cursor(self) -> bytes:
        at = self._at
        at.stamp, at.parser = self._stamp, self._parser.state()
        at.edges = 0 if self._compressed else _edges(self._file, at.offset)
        return msgspec.msgpack.encode(at)

    def waiting(self) -> list[Message]:
        return self._parser.waiting()

    def take_captions(self) -> tuple[list[tuple[int, int]], list[tuple[int, str]]]:
        parser = self._parser
        taken = parser.anchors, parser.captions
        parser.anchors, parser.captions = [], []
        return taken

    def close(self) -> None:
        self._file.close()


def _checksum(file: BinaryIO | zstd.ZstdFile, length: int) -> int:
    """Of the first `length` bytes; -1 if there are fewer."""
    file.seek(0)
    value = 0
    while length and (chunk := file.read(min(length, _CHUNK_BYTES))):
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
