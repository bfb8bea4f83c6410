"""Whether later runs show that a workaround is out of date: it is now turned away itself, or is no longer needed."""

from collections.abc import Iterator

from agent_history_core.extract import entities, shell
from agent_history_core.extract.causes import Cause, cause
from agent_history_core.extract.symptoms import symptoms
from agent_history_core.index.blocks import positions_in
from agent_history_core.index.projections import entities as entity_index
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.workarounds import Workaround, spelled
from agent_history_core.queries.common.project_roots import ProjectRoots
from agent_history_core.sources.events import Message

_BLOCKS_READ = 3
_BLOCKS_CONSIDERED = 60


def is_outdated(
    history: History, roots: ProjectRoots, workaround: Workaround, failure: FailedRun, last_success: SymptomRow
) -> bool:
    """The latest run that says anything about it decides."""
    if workaround.kind not in ("changed_command", "command"):
        return False
    cure = (*workaround.before, workaround.command)[0]
    names = {step.name for step in (*shell.steps(cure), *failure.suspects) if not step.looks}
    for run in _later_runs(history, roots, names, last_success):
        typed = {spelled([step]) for step in shell.steps(run.text)}
        if workaround.is_used_in(run) or cure in typed:
            if command_runs.passed(run):
                return False
            if _is_turned_away(run, workaround.added or set(cure.split()), last_success.key):
                return True
        elif failure.cause is Cause.USAGE and workaround.failed in typed and command_runs.passed(run):
            return True
    return False


def _later_runs(history: History, roots: ProjectRoots, names: set[str], since: SymptomRow) -> Iterator[Message]:
    """The last few with one of some steps, in the same project and in other sessions. The latest comes first."""
    masks: dict[int, int] = {}
    for name in names:
        for block, mask in entity_index.messages_mentioning(history.snapshot, f"command:{name}").items():
            masks[block] = masks.get(block, 0) | mask
    latest = history.refs(history.snapshot.latest_block_ids(masks, _BLOCKS_CONSIDERED)).values()
    project = roots.root_of(since.folder)
    later = [ref for ref in latest if ref.started > since.time and ref.session != since.ref.session]
    later = [ref for ref in later if roots.root_of(history.session(ref.session).project) == project]
    for ref in sorted(later, key=lambda ref: (ref.order, ref.sid), reverse=True)[:_BLOCKS_READ]:
        yield from (history.messages(ref.id)[position] for position in reversed(positions_in(masks[ref.id])))


def _is_turned_away(run: Message, words: set[str] | frozenset[str], key: str) -> bool:
    """Whether it met the very error again, or one that rejects a word of the workaround."""
    for symptom in symptoms(run, entities.errors(run)):
        complaint = FailedRun(run, symptom.line)
        is_a_rejection = cause(symptom.line) in (Cause.USAGE, Cause.MISSING)
        if symptom.key == key or (is_a_rejection and any(complaint.complains_of(word.rstrip("=")) for word in words)):
            return True
    return False
