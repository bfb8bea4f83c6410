"""The two small interfaces that an agent's module implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any, ClassVar

from agent_history_core.sources.events import Event, Facts, Message


class Role(Enum):
    TRANSCRIPT = "transcript"
    TITLES = "titles"


class Parser(ABC):
    """Turns one file's lines into events, and can stop and resume at any line."""

    def __init__(self, path: str, facts: Facts, state: bytes, scrub: Callable[[str], str]) -> None:
        self.path = path
        self.facts = facts
        self.scrub = scrub  # applied to any history text that is kept in the state
        self.anchors: list[tuple[int, int]] = []  # (key, time) of records that a title elsewhere may name
        self.captions: list[tuple[int, str]] = []  # (anchor key, title)

    @abstractmethod
    def decode(self, line: bytes) -> Any:
        """Decode a line without changing any state. Raises what msgspec raises."""

    @abstractmethod
    def events(self, record: Any) -> Iterator[Event]:
        """Yield what a decoded line holds."""

    @abstractmethod
    def origin(self, message: Message, turn: int) -> str:
        """Name the turn that the message just yielded begins: alike in a fork's copy, and like nothing else."""

    @abstractmethod
    def state(self) -> bytes:
        """What a new parser needs in order to go on from here."""

    def waiting(self) -> list[Message]:
        """Prompts that were typed but have no place in the conversation yet."""
        return []


class Source(ABC):
    """One agent: where its history lies, and how to read it."""

    name: ClassVar[str]
    resume: ClassVar[str]  # the command that reopens a session, given its id
    title_files: ClassVar[tuple[str, ...]] = ()  # directly in its home
    parser: ClassVar[type[Parser]]

    @abstractmethod
    def role(self, folder: str, name: str) -> Role | None:
        """Classify a file by its place. Files with no role are never opened."""

    @abstractmethod
    def title_file(self, home: str, transcript: str) -> str:
        """The side file that may hold this transcript's title."""

    @abstractmethod
    def titles(self, path: str) -> dict[str, str]:
        """Read a side file: session id to title."""

    def retention_days(self, home: str) -> int | None:
        """After how many idle days the agent deletes a transcript, if it does."""
        return None
