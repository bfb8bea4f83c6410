"""What a process keeps of earlier requests, so that a later one costs in proportion to what has changed."""

import threading
import zlib
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import msgspec

Key = TypeVar("Key")
Value = TypeVar("Value")
Era = tuple[object, ...]  # see `fingerprints.of_index`
_ENTRY_BYTES = 250  # beside a packed value, with a number for its key


class _Keeper(ABC, Generic[Key, Value]):
    """What both kinds of memory offer."""

    @abstractmethod
    def get(self, era: Era, key: Key) -> Value | None: ...

    @abstractmethod
    def put(self, era: Era, key: Key, value: Value) -> None: ...

    def recall(self, era: Era, key: Key, make: Callable[[], Value]) -> Value:
        """For a value that is never None, and whose key holds the fingerprints."""
        value = self.get(era, key)
        if value is None:
            value = make()
            self.put(era, key, value)
        return value


class Memory(_Keeper[Hashable, Value]):
    """Owns the values that were used last, up to a size. Any number of threads may use it, each on its own snapshot.

    Nothing is ever marked as outdated. Instead a value is kept with the fingerprints of all that it was made from, and
    is given only to a request that has the same. A new era empties it, so that no forgotten text stays behind.
    """

    def __init__(self, most_bytes: int, size_of: Callable[[Value], int]) -> None:
        self._most_bytes, self._size_of = most_bytes, size_of
        self._kept: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._bytes = 0
        self._era: Era = ()
        self._guard = threading.Lock()

    def get(self, era: Era, key: Hashable) -> Value | None:
        with self._guard:
            if era != self._era:
                self._kept.clear()
                self._era, self._bytes = era, 0
            if key not in self._kept:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][0]

    def put(self, era: Era, key: Hashable, value: Value) -> None:
        """After a `get`. If another era has begun since, or the value could never fit, it is not kept."""
        size = self._size_of(value)
        with self._guard:
            if era != self._era or size > self._most_bytes:
                return
            if key in self._kept:
                self._bytes -= self._kept.pop(key)[1]
            self._kept[key] = value, size
            self._bytes += size
            while self._bytes > self._most_bytes:
                self._bytes -= self._kept.popitem(last=False)[1][1]


class PackedMemory(_Keeper[int, Value]):
    """Keeps values as MessagePack, which takes a fraction of their room. Each request gets a copy of its own."""

    def __init__(self, most_bytes: int, kind: type[Value], compressed: bool = False) -> None:
        """Compression pays where a request reads few values, and large ones."""
        self._compressed = compressed
        self._memory = Memory[bytes](most_bytes, lambda packed: _ENTRY_BYTES + len(packed))
        self._decode = msgspec.msgpack.Decoder(kind).decode

    def get(self, era: Era, key: int) -> Value | None:
        """The key is a hash of the fingerprints of all that the value is made from."""
        packed = self._memory.get(era, key)
        if packed is None:
            return None
        return self._decode(zlib.decompress(packed) if self._compressed else packed)

    def put(self, era: Era, key: int, value: Value) -> None:
        packed = msgspec.msgpack.encode(value)
        self._memory.put(era, key, zlib.compress(packed, 1) if self._compressed else packed)
