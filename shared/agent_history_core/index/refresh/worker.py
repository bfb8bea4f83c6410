"""A process that reads transcripts for a backlog. It ends when its parent's pipe closes."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import msgspec

from agent_history_core.index.refresh.reader import Job, Slice, read
from agent_history_core.system.processes import spawn


def _send(pipe: IO[bytes], value: Job | Slice) -> None:
    data = msgspec.msgpack.encode(value)
    pipe.write(len(data).to_bytes(8))
    pipe.write(data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    return pipe.read(int.from_bytes(pipe.read(8)))


class Worker:
    def __init__(self) -> None:
        self._process, self._jobs, self._slices = spawn(__name__)

    def read(self, job: Job) -> Iterator[Slice]:
        """Like `reader.read`. If the process dies, that counts as the file's error and it is replaced."""
        after = (job.generation, job.offset)
        try:
            _send(self._jobs, job)
            while not (piece := msgspec.msgpack.decode(_receive(self._slices), type=Slice)).last:
                after = (piece.generation, piece.checkpoint.offset)
                yield piece
        except (OSError, msgspec.DecodeError):
            piece = Slice(after, error="the process that read it ended, perhaps for lack of memory")
            self.close()
            self._process, self._jobs, self._slices = spawn(__name__)
        yield piece

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._jobs, self._slices):
            with suppress(OSError):
                pipe.close()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    gc.set_threshold(100_000)
    if sys.platform != "win32":
        os.nice(2)  # the writer is the bottleneck, and queries matter more than either
    with suppress(BrokenPipeError):
        while data := _receive(sys.stdin.buffer):
            for piece in read(msgspec.msgpack.decode(data, type=Job)):
                _send(sys.stdout.buffer, piece)
    os._exit(0)


if __name__ == "__main__":
    main()
