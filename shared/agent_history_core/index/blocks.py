"""The block: a bounded run of one turn's messages, and the unit of storage and of ranking.

A turn can last for hours, so it is cut into blocks. The cuts depend on the messages alone, never on
when they were read, and an append rewrites only the newest few.
"""

import threading
import zlib
from collections.abc import Container

import msgspec
from msgspec import Struct

from agent_history_core.errors import CorruptError
from agent_history_core.sources.events import Kind, Message
from agent_history_core.system import zstd

LINK_BYTES = 4
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[Message]).decode
_OPTIONS: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}
_local = threading.local()


class Block(Struct, array_like=True):
    seq: int  # its place in the file
    turn: int  # its turn's place in the file
    lead: int  # names its turn, and is the same in a fork's copy
    time: int
    branch: str
    cwd: str
    messages: list[Message]
    chain: bytes = b""  # a short hash for each message, by which a copy is matched with its original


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
    return zlib.crc32(f"{message.call} {message.path} {message.text}".encode()).to_bytes(LINK_BYTES)


def links(chain: bytes) -> list[bytes]:
    return [chain[start : start + LINK_BYTES] for start in range(0, len(chain), LINK_BYTES)]


def blanked(messages: list[Message], mask: int) -> list[Message]:
    """The messages, with a blank in each place whose bit is set."""
    if not mask:
        return messages
    return [Message(Kind.BLANK, "", call=m.call, settled=True) if mask >> n & 1 else m for n, m in enumerate(messages)]


def mask_of(chain: bytes, wanted: Container[bytes]) -> int:
    return sum(1 << position for position, found in enumerate(links(chain)) if found in wanted)


def pack(messages: list[Message]) -> bytes:
    if not hasattr(_local, "compressor"):
        _local.compressor = zstd.ZstdCompressor(options=_OPTIONS)
    packed: bytes = _local.compressor.compress(_encode(messages), zstd.ZstdCompressor.FLUSH_FRAME)
    return packed


def unpack(payload: bytes) -> list[Message]:
    try:
        return _decode(zstd.decompress(payload))
    except (zstd.ZstdError, msgspec.DecodeError) as error:
        raise CorruptError("stored text in the index is damaged") from error
