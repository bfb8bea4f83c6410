"""Reading the transcripts of forgotten sessions for their hashes, when a fork of one has come. No text is kept."""

from collections.abc import Callable, Iterable

from agent_history_core.index.policy import Omissions
from agent_history_core.index.refresh.plan import Plan
from agent_history_core.index.refresh.reader import read
from agent_history_core.index.slices import Job
from agent_history_core.index.store import Store, later_traces
from agent_history_core.index.store.later_traces import BlockTrace, Retraced
from agent_history_core.sources.events import Facts
from agent_history_core.sources.interface import Transcript


def retrace(store: Store, look: Callable[[Iterable[str]], Plan]) -> None:
    with store.snapshot() as snapshot:
        paths = later_traces.forgotten_transcripts(snapshot, store.policy.omissions.sessions)
    seen = look(paths).seen
    later_traces.extend(store, [_retraced(seen[path]) for path in paths if path in seen])


def _retraced(transcript: Transcript) -> Retraced:
    facts, anchors = Facts(), set[int]()
    blocks: dict[int, BlockTrace] = {}
    for piece in read(Job(transcript, Omissions())):
        facts = piece.facts if piece.facts.session else facts
        anchors.update(key for key, _ in piece.anchors)
        for block, _ in piece.blocks:
            blocks[block.seq] = BlockTrace(block.turn_key, block.time, block.message_hashes)
    return Retraced(transcript.source, facts, [blocks[seq] for seq in sorted(blocks)], anchors)
