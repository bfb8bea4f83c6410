"""A process that reads transcripts for a backlog. It ends when its parent's pipe closes.

Jobs and slices are pickled: the two pipes join a process to its own child, and nobody else can reach them.
"""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from agent_history_core.index.refresh.reader import read
from agent_history_core.index.slices import Job, Slice
from agent_history_core.system.processes import spawn

_LENGTH_BYTES = 8
Order = tuple[Job, set[int]]  # with the digests of the blocks that the index has from its transcript


def _send(pipe: IO[bytes], value: object) -> None:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(data).to_bytes(_LENGTH_BYTES))
    pipe.write(data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> tuple[Any, int]:
    """A value and its size. Raises EOFError if the other end has gone."""
    size = int.from_bytes(pipe.read(_LENGTH_BYTES))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return pickle.loads(data), size


class Worker:
    """Owns one child process, and replaces it if it dies."""

    def __init__(self) -> None:
        self._process, self._jobs, self._slices = spawn(__name__)

    def read(self, orders: list[Order]) -> Iterator[tuple[Job, Slice, int]]:
        """Like `reader.read` for each job in turn, with each slice's size.

        If the process dies, that counts as the error of the transcript that it was at. A new one reads the rest.
        """
        has_the_rest = False
        for number, (job, _) in enumerate(orders):
            token, is_read = job.token, False
            try:
                if not has_the_rest:
                    _send(self._jobs, orders[number:])
                    has_the_rest = True
                while not is_read:
                    piece, size = _receive(self._slices)
                    yield job, piece, size
                    token, is_read = piece.token, piece.last
            except (OSError, EOFError):
                self.close()
                yield job, Slice(token, error="the process that read it ended, perhaps for lack of memory"), 0
                self._process, self._jobs, self._slices = spawn(__name__)
                has_the_rest = False

    def kill(self) -> None:
        """From any thread: end the process, which also wakes the thread that is reading from it."""
        self._process.kill()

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
    with suppress(BrokenPipeError, EOFError):
        while True:
            orders, _ = _receive(sys.stdin.buffer)
            for job, indexed in orders:
                for piece in read(job, indexed.copy):
                    _send(sys.stdout.buffer, piece)
    os._exit(0)


if __name__ == "__main__":
    main()
