"""The block: a bounded run of one turn's messages, and the unit of storage and of ranking.

A turn can last for hours, so it is cut into blocks. The cuts depend on the messages alone, never on
when they were read, and an append rewrites only the newest few.

A *mask* is an integer with a bit for each of a block's messages.
"""

import threading
import zlib
from collections.abc import Container
from hashlib import blake2b

import msgspec
from msgspec import Struct

from agent_history_core.errors import CorruptError
from agent_history_core.sources.events import Kind, Message
from agent_history_core.system import zstd

HASH_BYTES = 4
OPEN_BLOCKS = 4  # a result can reach its call this many blocks back
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[Message]).decode
_OPTIONS: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}
_local = threading.local()


class Block(Struct, array_like=True):
    """A block with its messages at hand, while it is being assembled."""

    seq: int  # its place in the transcript
    turn: int  # its turn's place in the transcript
    turn_key: int  # names its turn, and is the same in a fork's copy
    time: int
    branch: str
    cwd: str
    messages: list[Message]
    message_hashes: bytes = b""  # a short hash for each message, by which a copy is matched with its original


class StoredBlock(Struct, array_like=True):
    """A block with its messages compressed, as the index and the archive keep it."""

    seq: int
    turn: int
    turn_key: int
    time: int
    branch: str
    cwd: str
    message_hashes: bytes
    payload: bytes

    def opened(self) -> Block:
        messages = unpack(self.payload)
        return Block(
            self.seq, self.turn, self.turn_key, self.time, self.branch, self.cwd, messages, self.message_hashes
        )

    def digest(self) -> int:
        """Of all but its place, so that a rewritten transcript's unchanged blocks are known wherever they now stand."""
        content = _encode((self.turn_key, self.time, self.branch, self.cwd, self.message_hashes, self.payload))
        return int.from_bytes(blake2b(content, digest_size=8).digest(), signed=True)


def stored(block: Block) -> StoredBlock:
    header = (block.seq, block.turn, block.turn_key, block.time, block.branch, block.cwd)
    return StoredBlock(*header, block.message_hashes, pack(block.messages))


def message_hash(message: Message) -> bytes:
    """The archive and the forgotten list hold these and cannot be derived again, so this never changes."""
    return zlib.crc32(f"{message.call} {message.path} {message.text}".encode()).to_bytes(HASH_BYTES)


def split_hashes(joined: bytes) -> list[bytes]:
    return [joined[start : start + HASH_BYTES] for start in range(0, len(joined), HASH_BYTES)]


def is_masked(mask: int, position: int) -> bool:
    return bool(mask >> position & 1)


def positions_in(mask: int) -> list[int]:
    return [position for position in range(mask.bit_length()) if is_masked(mask, position)]


def mask_of(message_hashes: bytes, wanted: Container[bytes]) -> int:
    return sum(1 << position for position, found in enumerate(split_hashes(message_hashes)) if found in wanted)


def blanked(messages: list[Message], mask: int) -> list[Message]:
    """The messages, with a blank in each place whose bit is set."""
    if not mask:
        return messages
    return [
        Message(Kind.BLANK, "", call=message.call, settled=True) if is_masked(mask, position) else message
        for position, message in enumerate(messages)
    ]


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
