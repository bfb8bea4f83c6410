"""Checking the index against the transcripts, for `status --verify`."""

from collections.abc import Callable

from agent_history_core.index.policy import Omissions
from agent_history_core.index.refresh.plan import Plan
from agent_history_core.index.refresh.reader import read
from agent_history_core.index.slices import Job
from agent_history_core.index.store import checks
from agent_history_core.index.store.checks import Evidence
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.sources import SOURCES
from agent_history_core.sources.interface import Transcript


def differing(snapshot: Snapshot, plan: Plan, look: Callable[[], Plan]) -> list[str]:
    """The transcripts that look unchanged, though they are not the ones that were read."""
    changed = {transcript.path for transcript, _ in plan.changed}
    found = []
    for path, transcript in plan.seen.items():
        evidence = None if path in changed else checks.evidence(snapshot, path)
        if evidence and not _is_intact(transcript, evidence):
            found.append(path)
    if not found:
        return []
    now = look().seen  # an agent may have written since the plan was made
    return [path for path in found if path in now and now[path].revision == plan.seen[path].revision]


def _is_intact(transcript: Transcript, evidence: Evidence) -> bool:
    if evidence.cursor is not None:
        return SOURCES[transcript.source].is_intact(transcript, evidence.cursor)
    digests: dict[int, int] = {}
    for piece in read(Job(transcript, Omissions()), lambda: set(evidence.digests)):
        if piece.error or piece.not_ready:
            return True  # that is no fault of the index
        digests.update((block.seq, block.digest()) for block, _ in piece.blocks)
    return [digests[seq] for seq in sorted(digests)] == evidence.digests
