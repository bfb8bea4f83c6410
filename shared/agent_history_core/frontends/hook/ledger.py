"""What the hooks have said: to each session, so that no fact is repeated, and in all, for `status`.

It lies beside the index, since a hook never writes to that. It holds digests and counts, and no text of history.
"""

import os
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import takewhile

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

    @cached_property
    def _facts(self) -> set[str]:
        return {fact for line in self._lines() for fact in line.split()[1:]}

    def __contains__(self, fact: object) -> bool:
        return _short(str(fact)) in self._facts

    def add(self, facts: Iterable[str]) -> bool:
        """False if a hook that ran at the same time got in first with one of them, as after parallel commands."""
        new = set(map(_short, facts)) - self._facts
        own_line = " ".join([os.urandom(4).hex(), *new])
        _append(self._path, f"{own_line}\n".encode())
        earlier = takewhile(lambda line: line != own_line, self._lines())
        return all(new.isdisjoint(line.split()) for line in earlier)

    def clear(self) -> None:
        with suppress(FileNotFoundError):
            os.remove(self._path)

    def _lines(self) -> list[str]:
        """One for each time that a hook spoke: a mark of its own, and its facts."""
        try:
            with open(self._path, encoding="ascii", errors="replace") as file:
                return file.read().splitlines()
        except FileNotFoundError:
            return []


def has_spoken(index: str) -> bool:
    return os.path.isdir(_folder(index))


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
