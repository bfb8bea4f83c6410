"""Whether later runs show that a workaround is out of date: it is now turned away itself, or is no longer needed."""

import re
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
from agent_history_core.queries.common.lessons.workarounds import Workaround, spelled, working_part
from agent_history_core.queries.common.project_roots import ProjectRoots
from agent_history_core.sources.events import Message

_OF_WORDS = ("changed_command", "command")  # the kinds of workaround that a program can reject
_BLOCKS_READ = 3
_BLOCKS_CONSIDERED = 60
_WORD = re.compile(r"[\w-]+(?:\.\w+)*")


def is_outdated(
    history: History, roots: ProjectRoots, workaround: Workaround, failure: FailedRun, last_success: SymptomRow
) -> bool:
    """The latest run that says anything about it decides."""
    if workaround.kind not in _OF_WORDS:
        return False
    cure = workaround.first_command
    names = {step.name for step in (*shell.steps(cure), *failure.suspects) if not step.looks}
    for run in _later_runs(history, roots, names, last_success):
        typed = {working_part(run.text), *(spelled([step]) for step in shell.steps(run.text))}
        if workaround.is_used_in(run) or cure in typed:
            if command_runs.passed(run):
                return False
            if is_turned_away(run, workaround, last_success.key):
                return True
        elif failure.cause is Cause.USAGE and workaround.failed in typed and command_runs.passed(run):
            return True
    return False


def _later_runs(history: History, roots: ProjectRoots, names: set[str], since: SymptomRow) -> Iterator[Message]:
    """The last few with one of some steps, in later turns of the same project. The latest comes first."""
    masks: dict[int, int] = {}
    for name in names:
        for block, mask in entity_index.messages_mentioning(history.snapshot, f"command:{name}").items():
            masks[block] = masks.get(block, 0) | mask
    latest = history.refs(history.snapshot.latest_block_ids(masks, _BLOCKS_CONSIDERED)).values()
    project = roots.root_of(since.folder)
    later = [ref for ref in latest if ref.started > since.time]
    later = [ref for ref in later if roots.root_of(history.session(ref.session).project) == project]
    for ref in sorted(later, key=lambda ref: (ref.order, ref.sid), reverse=True)[:_BLOCKS_READ]:
        yield from (history.messages(ref.id)[position] for position in reversed(positions_in(masks[ref.id])))


def is_turned_away(run: Message, workaround: Workaround, key: str) -> bool:
    """Whether it met the very error again, or one that names what the workaround adds, or rejects a word of it."""
    if workaround.kind not in _OF_WORDS:
        return False
    own_words = {word.rstrip("=") for word in (*workaround.added, workaround.folder) if word}
    for symptom in symptoms(run, entities.errors(run)):
        is_a_rejection = cause(symptom.line) in (Cause.USAGE, Cause.MISSING)
        named = set(_WORD.findall(symptom.line))
        if symptom.key == key or (
            is_a_rejection and not named.isdisjoint(own_words or workaround.first_command.split())
        ):
            return True
        if any(word.isupper() or word.startswith("--") for word in named & own_words):  # a variable or an option
            return True
    return False
