"""What a transport offers."""

from abc import ABC, abstractmethod


class Channel(ABC):
    """Messages in both directions. One thread may receive while others send."""

    @abstractmethod
    def send(self, message: bytes) -> None:
        """Send a message, which holds no newline. Raises ChannelError if the other end is gone."""

    @abstractmethod
    def receive(self, timeout: float | None = None) -> bytes | None:
        """The next message, or None once `timeout` has passed. Raises ChannelError at the end."""

    @abstractmethod
    def close(self) -> None:
        """End the connection, and wake a thread that is receiving."""


class Listener(ABC):
    """The daemon's endpoint, which gives a channel for each client that connects."""

    @abstractmethod
    def accept(self) -> Channel:
        """The next client. Never waits on a client's own data. Raises ChannelError once closed."""

    @abstractmethod
    def close(self) -> None:
        """Stop listening, and remove the endpoint."""
