"""What the hooks have said: to each session, so that no fact is repeated, and in all, for `status`.

It lies beside the index, since a hook never writes to that. It holds digests and counts, and no text of history.
"""

import os
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from agent_history_core import locations
from agent_history_core.sources.events import digest
from agent_history_core.sources.hooks import Occasion

_KEPT_SECONDS = 30 * 86400  # a session that is resumed after this may hear a fact again
_TALLY_ENDING = ".tally"  # such a file grows by a byte each time, so that any number of hooks can count without a lock


def _folder(index: str) -> str:
    return locations.runtime_path(index, "recall")


def _append(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)


def _short(text: str) -> str:
    return f"{digest(text) % (1 << 64):016x}"


class Told:
    """The facts that one model's context has been given since it was last compacted."""

    def __init__(self, index: str, listener: str) -> None:
        self._path = os.path.join(_folder(index), _short(listener))
        self._facts: set[str] = set()
        with suppress(FileNotFoundError), open(self._path, encoding="ascii", errors="replace") as file:
            self._facts = set(file.read().split())

    def __contains__(self, fact: str) -> bool:
        return _short(fact) in self._facts

    def add(self, facts: Iterable[str]) -> None:
        new = set(map(_short, facts)) - self._facts
        _append(self._path, "".join(f"{fact}\n" for fact in new).encode())
        self._facts |= new

    def clear(self) -> None:
        with suppress(FileNotFoundError):
            os.remove(self._path)
        self._facts = set()


def count_speech(index: str, agent: str, occasion: Occasion) -> None:
    _append(os.path.join(_folder(index), f"{agent}.{occasion}{_TALLY_ENDING}"), b".")


def times_spoken(index: str, agent: str) -> Counter[Occasion]:
    counts: Counter[Occasion] = Counter()
    for occasion in Occasion:
        with suppress(OSError):
            counts[occasion] = os.path.getsize(os.path.join(_folder(index), f"{agent}.{occasion}{_TALLY_ENDING}"))
    return counts


def drop_old_sessions(index: str) -> None:
    with suppress(OSError), os.scandir(_folder(index)) as entries:
        for entry in entries:
            if not entry.name.endswith(_TALLY_ENDING) and time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                os.remove(entry.path)
