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

    def read(self, job: Job, indexed: set[int]) -> Iterator[tuple[Slice, int]]:
        """Like `reader.read`, with each slice's size. If the process dies, that counts as the transcript's error."""
        token = job.token
        try:
            _send(self._jobs, (job, indexed))
            while True:
                piece, size = _receive(self._slices)
                yield piece, size
                if piece.last:
                    return
                token = piece.token
        except (OSError, EOFError):
            self.close()
            yield Slice(token, error="the process that read it ended, perhaps for lack of memory"), 0
            self._process, self._jobs, self._slices = spawn(__name__)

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
            (job, indexed), _ = _receive(sys.stdin.buffer)
            for piece in read(job, indexed.copy):
                _send(sys.stdout.buffer, piece)
    os._exit(0)


if __name__ == "__main__":
    main()
