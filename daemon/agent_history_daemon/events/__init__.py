"""The ways of hearing that files have changed. Each is started for one set of folders, and is not used again."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from agent_history_core.sources.interface import Watch

Hint = Callable[[str], None]  # takes a path at which something changed
Homes = list[list[Watch]]  # the folders to watch, for each home


class Events(ABC):
    """Passes on changes below some folders as hints, from a thread of its own. Starting may raise OSError."""

    is_complete: ClassVar[bool]  # whether every earlier write has been hinted once `gather` returns

    def __init__(self, hint: Hint, wake: Callable[[], None]) -> None:
        self.is_outdated = False  # events were lost, or the folders are no longer those that are watched
        self._hint, self._wake = hint, wake

    @abstractmethod
    def start(self, homes: Homes) -> None: ...

    @abstractmethod
    def stop(self) -> None:
        """Also after a start that failed."""

    @abstractmethod
    def failure(self) -> str:
        """Why some changes go unheard, if they do."""

    def gather(self) -> None:  # noqa: B027  # not every system can
        """Hint now whatever has changed and was not hinted yet."""

    def _outdate(self) -> None:
        self.is_outdated = True
        self._wake()
