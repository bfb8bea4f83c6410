"""After a command has failed: the cure that an earlier session proved, if there is one."""

import re

from agent_history_core.extract import entities, shell
from agent_history_core.extract.causes import has_a_place, is_a_verdict
from agent_history_core.extract.symptoms import Symptom, misread_word, symptoms
from agent_history_core.extract.text import printable, scrub_within
from agent_history_core.frontends.hook import cure_facts
from agent_history_core.frontends.hook.facts import Fact
from agent_history_core.index.projections import symptoms as symptom_index
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import run_evidence
from agent_history_core.queries.common.lessons.encounters import Encounter, Encounters, Proof
from agent_history_core.queries.common.lessons.pitfalls import is_machine_wide, is_proven
from agent_history_core.queries.common.lessons.workarounds import FROM_ANOTHER_FOLDER
from agent_history_core.sources.events import Message
from agent_history_core.system import limits

_SESSIONS_FOLLOWED = 4
_NUMBER = re.compile(r"\d+")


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
    for symptom in found:
        met = [row for row in rows if row.key == symptom.key and row.ref.sid != asking]
        own = [row for row in met if row.folder in folders]
        if fact := _cure_among(encounters, own, own, run, symptom) or _cure_among(encounters, met, own, run, symptom):
            return [fact]
    return []


def _cure_among(
    encounters: Encounters, rows: list[SymptomRow], own: list[SymptomRow], run: Message, symptom: Symptom
) -> Fact | None:
    """`own` are the rows of this project."""
    followed = encounters.follow(rows, _SESSIONS_FOLLOWED, enough=2)
    for proof in encounters.proofs(followed, preferred=[one.row for one in followed if _is_alike(one, run)]):
        is_own = all(one.row in own for one in proof.worked_in)
        is_sure = is_proven(proof, followed) or (is_own and _is_the_same_mistake(proof, run, symptom))
        if is_sure and proof.workaround.could_help(run) and (is_own or _crosses_projects(encounters, proof, rows)):
            return cure_facts.of_a_workaround(proof, len(encounters.by_family(rows)))
    mended = (one for one in followed if one.row in own and one.is_cured and not one.workaround)
    return next((cure_facts.of_an_edit(one) for one in mended if _is_the_same_failure(one, run, symptom)), None)


def _is_alike(encounter: Encounter, run: Message) -> bool:
    return encounter.program in run.text.split()


def _crosses_projects(encounters: Encounters, proof: Proof, rows: list[SymptomRow]) -> bool:
    """With this failure, a second project has met it. That is enough if neither error nor cure is a project's own."""
    failure, workaround = proof.best.failure, proof.workaround
    lacks_a_wrapper = failure.shell_complaint.startswith("command not found") and not workaround.added
    is_the_shells = bool(misread_word(failure.error)) or (lacks_a_wrapper and bool(workaround.dropped))
    is_the_sandboxs = workaround.kind == "outside_sandbox" and failure.follows_from_a_refusal
    return is_the_shells or is_the_sandboxs or is_machine_wide(encounters, proof, rows)


def _is_the_same_mistake(proof: Proof, run: Message, symptom: Symptom) -> bool:
    """A command that ran in the wrong folder misses whichever file it is given."""
    names = {step.name for step in proof.best.failure.suspects}
    is_lost_again = proof.workaround.key == FROM_ANOTHER_FOLDER and any(
        step.name in names for step in shell.steps(run.text)
    )
    return is_lost_again or _is_the_same_failure(proof.best, run, symptom)


def _is_the_same_failure(encounter: Encounter, run: Message, symptom: Symptom) -> bool:
    """The very line, and either it names its test or its file, or the very command printed it."""
    failure = encounter.failure
    if _NUMBER.sub("", failure.error) != _NUMBER.sub("", symptom.line) or failure.conflicts:
        return False
    if command_runs.identity(failure.run.text) == command_runs.identity(run.text):
        return {one.key for one in symptoms(failure.run, entities.errors(failure.run))} >= _keys(run)
    return has_a_place(symptom.line) and not is_a_verdict(symptom.line)


def _keys(run: Message) -> set[str]:
    return {one.key for one in symptoms(run, entities.errors(run))}
