"""The moment by which a request must be answered."""

import math
import time
from typing import NoReturn

from agent_history_core.errors import DeadlineError


class Deadline:
    """A moment some seconds from now, or never. Each wait on a request's behalf is cut to it."""

    def __init__(self, seconds: float | None = None) -> None:
        self._seconds = math.inf if seconds is None else seconds
        self._moment = time.monotonic() + self._seconds

    @property
    def is_never(self) -> bool:
        return self._moment == math.inf

    def remaining(self) -> float:
        return max(0.0, self._moment - time.monotonic())

    def has_passed(self) -> bool:
        return time.monotonic() >= self._moment

    def at_most(self, seconds: float | None) -> "Deadline":
        """This deadline, or so many seconds from now if that is sooner."""
        return self if seconds is None or seconds >= self.remaining() else Deadline(seconds)

    def check(self) -> None:
        if self.has_passed():
            self.fail()

    def fail(self) -> NoReturn:
        raise DeadlineError(f"there was no answer within {self._seconds:g} seconds; narrow the request")


NEVER = Deadline()
