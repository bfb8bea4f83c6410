"""The queue of what arrives while the model is at work. Its records do not say who wrote an entry."""

from msgspec import Struct

from agent_history_core.sources.memory import REMEMBERED


class Queued(Struct, array_like=True):
    """An entry of the queue."""

    key: int
    text: str  # empty unless it is the person's prompt
    time: int
    delivered: bool = False  # the model was handed it in the middle of a turn


class PromptQueue(Struct):
    """After `dequeue`, an entry has a record in the user's role. After `remove`, it may have an attachment."""

    entries: list[Queued] = []
    taken_keys: list[int] = []  # of the prompts that were handed over, and whose attachment may still come
    dequeued: int = 0  # so many entries have left, and only their records will tell which

    def add(self, entry: Queued) -> None:
        self.settle()
        self.entries.append(entry)
        del self.entries[:-REMEMBERED]

    def follow(self, operation: object, key: int | None) -> None:
        """A `remove` with no key means the first entry that still waits."""
        if operation == "popAll":
            self.entries = [entry for entry in self.entries if entry.delivered]
        elif operation == "dequeue":
            self.dequeued += 1
        elif operation == "remove":
            self.settle()
            if entry := next((entry for entry in self._waiting() if key in (None, entry.key)), None):
                entry.delivered = True

    def discard(self, key: int) -> int:
        """An entry has a record of its own. Returns when it was put in, or 0 if there is no such entry."""
        entry = next((entry for entry in self.entries if entry.key == key), None)
        if entry is None:
            return 0
        self.entries.remove(entry)
        self.dequeued = max(0, self.dequeued - 1)
        return entry.time

    def settle(self) -> None:
        """Entries that left with no record in their words are taken to be the first ones."""
        if self.dequeued:
            for entry in self._waiting()[: self.dequeued]:
                self.entries.remove(entry)
            self.dequeued = 0

    def end_turn(self) -> None:
        """What a program put in may leave unrecorded, and must not be taken for a later entry."""
        self.settle()
        self.entries = [entry for entry in self.entries if entry.text]

    def _waiting(self) -> list[Queued]:
        return [entry for entry in self.entries if not entry.delivered]

    def take_delivered(self) -> list[Queued]:
        """The prompts that the model was handed, and that no other record repeated."""
        self.settle()
        if not self.entries:
            self.taken_keys = []
            return []
        taken = [entry for entry in self.entries if entry.delivered and entry.text]
        self.entries = self._waiting()
        self.taken_keys = [entry.key for entry in taken]
        return taken
