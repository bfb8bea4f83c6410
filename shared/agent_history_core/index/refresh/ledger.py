"""What has been read and what is still owed, and the state that is published from it."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from agent_history_core.errors import HistoryError
from agent_history_core.index.refresh import titles
from agent_history_core.index.slices import Slice
from agent_history_core.index.store.writer import Verdict, Writer
from agent_history_core.sources.interface import Transcript


class Totals(NamedTuple):
    """What this process has taken in since it began."""

    changed: int = 0
    removed: int = 0
    bytes_read: int = 0


class Receipt(NamedTuple):
    """What became of one slice, without its content."""

    transcript: Transcript
    verdict: Verdict
    last: bool
    bytes_read: int
    failed: bool
    not_ready: str


class RefreshState(NamedTuple):
    """How current the index is. It never changes, and the index is at least as far on as it says.

    So a query takes it before it opens its snapshot. Taken afterwards, it could vouch for more than the snapshot held.
    """

    pending: int = 0  # transcripts that are known to have changed, and are not read yet
    has_backlog: bool = False  # work goes on in the background
    backlog_began: float = 0.0  # by the monotonic clock
    failure: HistoryError | None = None  # why the backlog stopped
    not_ready: str = ""  # why some transcript cannot be read just now
    owes_an_update: bool = False  # the next one has something to look at, even with no new paths
    files_seen: int = 0  # by the last sweep
    identity: str = ""  # of the index at the last sweep; a new one needs another
    totals: Totals = Totals()


class Ledger:
    """Owns the account of a refresh. Only the thread that writes changes it; all others read `state`."""

    def __init__(self) -> None:
        self.state = RefreshState()
        self.pending: dict[str, Transcript] = {}  # by path. One leaves only once it is read, or found to be current
        self.not_ready: dict[str, str] = {}
        self.unfinished: set[str] = set()  # the paths of an update that failed, or at which a write was under way
        self.sweep_unfinished = False
        self.has_backlog = False
        self.backlog_began = 0.0
        self.failure: HistoryError | None = None
        self.files_seen = 0
        self.identity = ""
        self.totals = Totals()

    def publish(self) -> None:
        """Call this after a commit, never inside a transaction."""
        self.state = RefreshState(
            pending=len(self.pending),
            has_backlog=self.has_backlog,
            backlog_began=self.backlog_began,
            failure=self.failure,
            not_ready=next(iter(self.not_ready.values()), ""),
            owes_an_update=bool(self.not_ready or self.unfinished or self.sweep_unfinished),
            files_seen=self.files_seen,
            identity=self.identity,
            totals=self.totals,
        )

    def owed(self, paths: Iterable[str] | None) -> set[str] | None:
        """What an update must look at: these paths and all that is left over. None is everything."""
        if paths is None or self.sweep_unfinished:
            return None
        return {*paths, *self.unfinished, *self.not_ready}

    def count_removed(self, count: int) -> None:
        self.totals = self.totals._replace(removed=self.totals.removed + count)

    def record(self, receipts: list[Receipt]) -> None:
        """Take in a transaction's receipts, once it is committed."""
        for receipt in receipts:
            transcript, was_written = receipt.transcript, receipt.verdict is Verdict.WRITTEN
            if receipt.not_ready:
                self.not_ready[transcript.path] = receipt.not_ready
            if was_written and not receipt.failed:
                changed, removed, bytes_read = self.totals
                self.totals = Totals(changed + 1 if receipt.last else changed, removed, bytes_read + receipt.bytes_read)
            is_done = (was_written and receipt.last) or receipt.verdict is Verdict.NOT_NEEDED
            has_changed_again = self.pending.get(transcript.path, transcript).revision != transcript.revision
            if is_done and not has_changed_again:
                self.pending.pop(transcript.path, None)


def write_slice(writer: Writer, transcript: Transcript, piece: Slice) -> Receipt:
    has_vanished = bool(piece.error) and not os.path.lexists(transcript.container)  # the next look takes that in
    verdict = Verdict.NOT_NEEDED
    if not piece.not_ready and not has_vanished:
        verdict = writer.apply(transcript, piece, titles.title_of(transcript, piece.facts))
    return Receipt(transcript, verdict, piece.last, piece.bytes_read, bool(piece.error), piece.not_ready)
