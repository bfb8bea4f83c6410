"""Whether later runs show that a workaround is out of date: it is now turned away itself, or is no longer needed."""

import re
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from agent_history_core.extract import entities, shell
from agent_history_core.extract.causes import Cause, cause
from agent_history_core.extract.symptoms import symptoms
from agent_history_core.index.blocks import positions_in
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store import command_uses, fingerprints
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.caching import method_cache
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.lessons.workarounds import Workaround, spelled, working_part
from agent_history_core.queries.common.memory import Memory, PackedMemory
from agent_history_core.sources.events import Message

_OF_WORDS = ("changed_command", "command")  # the kinds of workaround that a program can reject
_BLOCKS_READ = 3
_BLOCKS_CONSIDERED = 60
_WORD = re.compile(r"[\w-]+(?:\.\w+)*")


class _Verdict(Enum):
    """What some runs say of a workaround."""

    NOTHING = auto()
    HOLDS = auto()
    OUTDATED = auto()


_VERDICTS = Memory[_Verdict](1 << 18, lambda _: 200)
_USES = PackedMemory(1 << 18, list[command_uses.Use])


class Doubt(NamedTuple):
    """The question whether a workaround is out of date."""

    workaround: Workaround
    why: Cause
    suspects: tuple[str, ...]
    since: SymptomRow  # the last failure that it got past


class Durability:
    """Judges workarounds for one request. Many concern the same commands, whose latest runs it looks up once."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._history, self._roots, self._era = survey, survey.history, survey.roots, survey.era
        self._latest_with = method_cache(self._latest_uses)

    def is_outdated(self, doubt: Doubt) -> bool:
        """The latest run that says anything about it decides."""
        workaround, why, suspects, since = doubt
        if workaround.kind not in _OF_WORDS:
            return False
        names = frozenset(step.name for step in shell.steps(workaround.first_command) if not step.looks).union(suspects)
        for ref in self._later_blocks(names, since):
            inputs = (fingerprints.of_blocks_from(self._history.snapshot, ref, 0), names, workaround, why, since.key)
            verdict = _VERDICTS.recall(
                self._era, hash(inputs), partial(self._verdict, ref, names, workaround, why, since.key)
            )
            if verdict is not _Verdict.NOTHING:
                return verdict is _Verdict.OUTDATED
        return False

    def _later_blocks(self, names: frozenset[str], since: SymptomRow) -> list[BlockRef]:
        """The last few with one of some steps, in later turns of the same project. The latest comes first."""
        project = self._roots.root_of(since.folder)
        uses = (use for use in self._latest_with(names) if use.started > since.time)
        later = self._history.snapshot.blocks(use.block for use in uses if self._roots.root_of(use.project) == project)
        return sorted(later, key=lambda ref: (ref.order, ref.sid), reverse=True)[:_BLOCKS_READ]

    def _latest_uses(self, names: frozenset[str]) -> list[command_uses.Use]:
        snapshot = self._history.snapshot
        key = hash((self._survey.transcripts, command_uses.fingerprint(snapshot, names)))
        return _USES.recall(self._era, key, partial(command_uses.latest_uses, snapshot, names, _BLOCKS_CONSIDERED))

    def _verdict(self, ref: BlockRef, names: frozenset[str], workaround: Workaround, why: Cause, key: str) -> _Verdict:
        for position in reversed(positions_in(command_uses.messages_in(self._history.snapshot, ref.id, names))):
            run = self._history.messages(ref.id)[position]
            typed = {working_part(run.text), *(spelled([step]) for step in shell.steps(run.text))}
            if workaround.is_used_in(run) or workaround.first_command in typed:
                if command_runs.passed(run):
                    return _Verdict.HOLDS
                if is_turned_away(run, workaround, key):
                    return _Verdict.OUTDATED
            elif why is Cause.USAGE and workaround.failed in typed and command_runs.passed(run):
                return _Verdict.OUTDATED
        return _Verdict.NOTHING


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
