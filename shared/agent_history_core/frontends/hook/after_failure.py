"""After a command has failed: the cure that an earlier session proved, if there is one."""

import re
from collections.abc import Iterator

from agent_history_core.extract import entities, shell
from agent_history_core.extract.causes import has_a_place, is_a_verdict
from agent_history_core.extract.symptoms import Symptom, symptoms
from agent_history_core.extract.text import printable, scrub_within
from agent_history_core.frontends.hook import cure_facts
from agent_history_core.frontends.hook.facts import Fact
from agent_history_core.index.projections import symptoms as symptom_index
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import run_evidence
from agent_history_core.queries.common.lessons.encounter import Encounter
from agent_history_core.queries.common.lessons.encounters import Encounters, Proof
from agent_history_core.queries.common.lessons.pitfalls import is_machine_wide, is_proven
from agent_history_core.sources.events import Message
from agent_history_core.system import limits

_SESSIONS_FOLLOWED = 4
_ENOUGH = 2  # sessions in which one workaround worked
_VARYING = re.compile(r"(?:[:(,]|line )\d+|[\d.]+ ?m?s\b")  # line numbers and durations, but not what a test compared


def complaints(run: Message) -> list[Symptom]:
    """If there are any, the run is scrubbed, so that it reads as it would in the index. Most commands have none."""
    run.output = printable(run.output)
    if not symptoms(run, entities.errors(run)) or run_evidence.was_harmless(run):
        return []
    run.text, run.output = scrub_within(run.text, limits.OUTPUT_CHARS), scrub_within(run.output, limits.OUTPUT_CHARS)
    return symptoms(run, entities.errors(run))


def known_cure(
    encounters: Encounters, folders: list[str], asking: str, run: Message, found: list[Symptom]
) -> list[Fact]:
    """For the first of the run's complaints that has one."""
    rows = symptom_index.with_keys(encounters.history.snapshot, [symptom.key for symptom in found])
    failed = _Failed(encounters, run, found)
    for symptom in found:
        met = [row for row in rows if row.key == symptom.key and row.ref.sid != asking]
        own = [row for row in met if row.folder in folders]
        if fact := failed.own_cure(own, symptom) or (len(met) > len(own) and failed.machines_cure(met, folders)):
            return [fact]
    return []


class _Failed:
    """The run that has just failed, to be compared with earlier ones."""

    def __init__(self, encounters: Encounters, run: Message, found: list[Symptom]) -> None:
        self._encounters, self._run, self._symptoms = encounters, run, found

    def own_cure(self, rows: list[SymptomRow], symptom: Symptom) -> Fact | None:
        """In its own project, one session is enough where the failure is the very same."""
        followed = self._follow(rows)
        for proof in self._proofs(followed):
            if is_proven(proof, followed) or self._is_lost_again(proof) or self._is_the_same(proof.best, symptom):
                return cure_facts.of_a_workaround(proof, len(self._encounters.by_family(rows)), is_own=True)
        mended = (one for one in followed if one.findings.is_cured and one.findings.took_an_edit)
        return next((cure_facts.of_an_edit(one) for one in mended if self._is_the_same(one, symptom)), None)

    def machines_cure(self, rows: list[SymptomRow], folders: list[str]) -> Fact | None:
        """With this failure, a second project has met the error."""
        encounters, followed = self._encounters, self._follow(rows, enough=None)
        for proof in self._proofs(followed):
            suits_any_project = proof.best.findings.suits_any_project
            if is_proven(proof, followed) and (suits_any_project or is_machine_wide(encounters, proof, rows)):
                is_own = proof.best.row.folder in folders
                return cure_facts.of_a_workaround(proof, len(encounters.by_family(rows)), is_own)
        return None

    def _follow(self, rows: list[SymptomRow], enough: int | None = _ENOUGH) -> list[Encounter]:
        """Runs that fail for different reasons may end in the same line."""
        followed = self._encounters.follow(rows, _SESSIONS_FOLLOWED, enough)
        keys = [symptom.key for symptom in self._symptoms]
        return [one for one in followed if (theirs := _keys(one.failure.run))[0] in keys or keys[0] in theirs]

    def _proofs(self, followed: list[Encounter]) -> Iterator[Proof]:
        alike = [one.row for one in followed if one.findings.program in self._run.text.split()]
        return (proof for proof in self._encounters.proofs(followed, alike) if proof.workaround.could_help(self._run))

    def _is_lost_again(self, proof: Proof) -> bool:
        """A command that runs in the wrong folder misses whichever file it is given."""
        names = proof.best.findings.suspects
        return bool(proof.workaround.folder) and any(step.name in names for step in shell.steps(self._run.text))

    def _is_the_same(self, encounter: Encounter, symptom: Symptom) -> bool:
        """The very line, and either it names its file, or the very command printed it and nothing new."""
        failure = encounter.failure
        if _VARYING.sub("", failure.error) != _VARYING.sub("", symptom.line) or failure.conflicts:
            return False
        if command_runs.identity(failure.run.text) == command_runs.identity(self._run.text):
            return _lines(failure.run) >= _lines(self._run)
        return has_a_place(symptom.line) and not is_a_verdict(symptom.line)


def _keys(run: Message) -> list[str]:
    return [symptom.key for symptom in symptoms(run, entities.errors(run))]


def _lines(run: Message) -> set[str]:
    return {_VARYING.sub("", line) for line in entities.errors(run)}
