"""The block: a bounded run of one turn's messages, and the unit of storage and of ranking.

A turn can last for hours, so it is cut into blocks. The cuts depend on the messages alone, never on
when they were read, and an append rewrites only the newest few.
"""

import threading
import zlib

import msgspec
from msgspec import Struct

from agent_history_core import zstd
from agent_history_core.errors import CorruptError
from agent_history_core.sources.events import Message

LINK_BYTES = 4
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[Message]).decode
_local = threading.local()


class Block(Struct, array_like=True):
    seq: int  # its place in the file
    turn: int  # its turn's place in the file
    lead: int  # names its first message, and is the same in a fork's copy
    time: int
    branch: str
    cwd: str
    messages: list[Message]
    chain: bytes = b""  # a short hash for each message, to find where a copy parts from its original


class StoredBlock(Struct, array_like=True):
    """A block with its messages compressed, as the index and the archive keep it."""

    seq: int
    turn: int
    lead: int
    time: int
    branch: str
    cwd: str
    chain: bytes
    payload: bytes

    def opened(self) -> Block:
        return Block(self.seq, self.turn, self.lead, self.time, self.branch, self.cwd, unpack(self.payload), self.chain)


def stored(block: Block) -> StoredBlock:
    payload = pack(block.messages)
    return StoredBlock(block.seq, block.turn, block.lead, block.time, block.branch, block.cwd, block.chain, payload)


def link(message: Message) -> bytes:
    return zlib.crc32(f"{message.path} {message.text}".encode()).to_bytes(LINK_BYTES)


def shared_length(chain: bytes, other: bytes) -> int:
    """How many messages two blocks with the same lead have in common."""
    same = next((i for i, (a, b) in enumerate(zip(chain, other, strict=False)) if a != b), min(len(chain), len(other)))
    return same // LINK_BYTES


def pack(messages: list[Message]) -> bytes:
    if not hasattr(_local, "compressor"):
        _local.compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.checksum_flag: 1})
    packed: bytes = _local.compressor.compress(_encode(messages), zstd.ZstdCompressor.FLUSH_FRAME)
    return packed


def unpack(payload: bytes) -> list[Message]:
    try:
        return _decode(zstd.decompress(payload))
    except (zstd.ZstdError, msgspec.DecodeError) as error:
        raise CorruptError("stored text in the index is damaged") from error
