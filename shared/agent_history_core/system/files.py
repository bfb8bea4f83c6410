"""Locks and private files. Standard library only."""

import os
import sys
import time

from agent_history_core.errors import BusyError

_POLL_SECONDS = 0.002

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int, shared: bool) -> None:
        if not shared:  # Windows itself refuses to rename an open database, which is all that sharing guards
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            except OSError as error:  # its errno differs between runtimes
                raise BlockingIOError from error

else:
    import fcntl

    def _try_lock(descriptor: int, shared: bool) -> None:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)


class FileLock:
    """An OS lock, which ends with its process. Two of these exclude each other even within one process."""

    def __init__(self, path: str, timeout: float = 0, shared: bool = False, read_only: bool = False) -> None:
        self.is_read_only = read_only
        self._descriptor = os.open(path, os.O_RDONLY if read_only else os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + timeout
        while True:
            try:
                _try_lock(self._descriptor, shared)
                return
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    self.release()
                    raise BusyError(f"another process holds {path}; try again in a moment") from None
                time.sleep(_POLL_SECONDS)

    def release(self) -> None:
        os.close(self._descriptor)

    def __enter__(self) -> "FileLock":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def is_locked(path: str) -> bool:
    try:
        FileLock(path).release()
    except BusyError:
        return True
    except FileNotFoundError:
        pass
    return False


def write_private(path: str, data: bytes) -> None:
    """Replace a file in one step, readable by its owner alone. A symlink stays a symlink."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    draft = f"{path}.{os.getpid()}.tmp"
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft, path)
