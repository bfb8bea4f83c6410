"""Pitfalls: failures that independent sessions met, with the workaround that was seen to get past them."""

from collections import defaultdict
from typing import NamedTuple

from agent_history_core.extract import failures, shell
from agent_history_core.extract.causes import Cause, is_a_verdict
from agent_history_core.extract.text import one_line
from agent_history_core.index.projections import entities as entity_index
from agent_history_core.index.projections import symptoms
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.encounters import Encounter, Encounters, Proof
from agent_history_core.queries.common.lessons.lesson_types import Pitfall
from agent_history_core.queries.common.project_roots import ProjectRoots, user_of
from agent_history_core.queries.common.types import Moment

_EVIDENCE = 10
_ALL_OVER = 3  # projects
_LINE_CHARS = 300
_LEAST_CURED_SHARE = 0.25


class Effort(NamedTuple):
    """How far to look."""

    errors: int  # that the selection met
    errors_from_elsewhere: int
    sessions: int  # that are followed for each
    sessions_elsewhere: int


THOROUGH = Effort(errors=150, errors_from_elsewhere=30, sessions=30, sessions_elsewhere=6)
CHIEF_ONLY = Effort(errors=40, errors_from_elsewhere=8, sessions=4, sessions_elsewhere=3)


class Found(NamedTuple):
    """A pitfall, with what it was made from."""

    pitfall: Pitfall
    proof: Proof
    rows: list[SymptomRow]
    sessions_here: int  # of those that met it, the ones in the selection

    @property
    def is_of_a_sandbox(self) -> bool:
        """Whether it may be an agent's sandbox that refused. Agents differ in theirs."""
        return self.pitfall.cure_kind == "outside_sandbox" or "not permitted" in self.pitfall.error.lower()


def pitfalls(history: History, selection: Selection) -> list[Pitfall]:
    """Those that the selection met, the commonest first, and then the machine's that its commands could meet."""
    return [found.pitfall for found in find_pitfalls(Encounters(history, ProjectRoots(history.snapshot)), selection)]


def find_pitfalls(encounters: Encounters, selection: Selection, effort: Effort = THOROUGH) -> list[Found]:
    snapshot = encounters.history.snapshot
    keys = symptoms.recurring_keys(snapshot, selection, effort.errors)
    if selection.folders is not None:
        keys += symptoms.keys_of_several_folders(snapshot, effort.errors_from_elsewhere)
    by_key = defaultdict(list)
    here = _Here(encounters, selection)
    for row in filter(here.is_of_its_user, symptoms.with_keys(snapshot, keys)):
        by_key[row.key].append(row)
    recurring = filter(here.may_concern, by_key.values())
    found = [one for rows in recurring for one in _pitfalls_of(encounters, rows, here, effort)]
    return _distinct(sorted(filter(here.is_concerned_by, found), key=_rank))


def is_proven(proof: Proof, followed: list[Encounter]) -> bool:
    """One cure is enough for an error that says just what is wrong. Any other may have had several causes."""
    failure, worked = proof.best.failure, len(proof.worked_in)
    if worked > 1:
        return worked >= _LEAST_CURED_SHARE * len({encounter.family for encounter in followed})
    if proof.workaround.kind == "retry" or proof.best.is_doubtful or any(one.sequel.was_harmless for one in followed):
        return False
    if failure.cause is Cause.CODE:  # a red test is a pitfall only if nothing but its surroundings had to change
        return proof.workaround.kind == "outside_sandbox" or proof.workaround.sets_a_variable
    key = proof.best.row.key
    return "<path>" not in key or bool(failures.quoted_names(key))


class _Here:
    """The part of the history that is asked about."""

    def __init__(self, encounters: Encounters, selection: Selection) -> None:
        self._encounters, self._snapshot, self._selection = encounters, encounters.history.snapshot, selection
        self._blocks = None if selection.is_everything else self._snapshot.selected_block_ids(selection)
        self._users = set(map(user_of, selection.folders or ())) - {""}

    def own(self, rows: list[SymptomRow]) -> list[SymptomRow]:
        return [row for row in rows if self._blocks is None or row.ref.id in self._blocks]

    def is_of_its_user(self, row: SymptomRow) -> bool:
        """A history may hold the sessions of other people's machines."""
        return not self._users or user_of(row.folder) in {*self._users, ""}

    def may_concern(self, rows: list[SymptomRow]) -> bool:
        is_recurring = len(self._encounters.by_family(rows)) > 1
        return is_recurring and (bool(self.own(rows)) or len(self._encounters.projects(rows)) > 1)

    def is_concerned_by(self, found: Found) -> bool:
        """One that it never met must be all over the machine, or come from a command and an agent that it has too."""
        if found.sessions_here or len(found.pitfall.projects) >= _ALL_OVER:
            return bool(found.sessions_here) or self._has_an_agent_of(found)
        names = {step.name for one in found.proof.worked_in for step in one.failure.suspects}
        names.update(step.name for step in shell.steps(found.proof.workaround.command))
        uses = (entity_index.messages_mentioning(self._snapshot, f"command:{name}") for name in names)
        runs_it = any(not blocks.keys().isdisjoint(self._blocks or ()) for blocks in uses)
        return runs_it and self._has_an_agent_of(found)

    def _has_an_agent_of(self, found: Found) -> bool:
        agents = {row.source for row in found.rows}
        selections = (self._selection._replace(source=agent) for agent in agents)
        return not found.is_of_a_sandbox or any(self._snapshot.latest_sessions(one, 1, 0)[1] for one in selections)


def _pitfalls_of(encounters: Encounters, rows: list[SymptomRow], here: _Here, effort: Effort) -> list[Found]:
    """One error's: a single one for the machine, or else one for each project in which it recurs."""
    own = here.own(rows)
    preferred = set(own)
    followed = encounters.follow(own, effort.sessions)
    if not any(encounter.sequel.was_harmless for encounter in followed):
        followed += encounters.follow([row for row in rows if row not in preferred], effort.sessions_elsewhere)
    harmless = {encounter.family for encounter in followed if encounter.sequel.was_harmless}
    rows = [row for row in rows if encounters.families[row.ref.session] not in harmless]

    def proof_among(some: list[Encounter]) -> Proof | None:
        return next((proof for proof in encounters.proofs(some, preferred) if is_proven(proof, some)), None)

    if (
        len(encounters.projects(rows)) > 1
        and (proof := proof_among(followed))
        and is_machine_wide(encounters, proof, rows)
    ):
        return [_found(encounters, proof, rows, here, machine_wide=True)]
    found = []
    for project in encounters.projects(own):
        met = [row for row in rows if encounters.roots.root_of(row.folder) == project]
        there = [one for one in followed if encounters.roots.root_of(one.row.folder) == project]
        if len(encounters.by_family(met)) > 1 and (proof := proof_among(there)):
            found.append(_found(encounters, proof, met, here, machine_wide=False))
    return found


def _found(encounters: Encounters, proof: Proof, rows: list[SymptomRow], here: _Here, machine_wide: bool) -> Found:
    met, workaround = [of_one[0] for of_one in encounters.by_family(rows).values()], proof.workaround
    pitfall = Pitfall(
        error=one_line(proof.best.row.line, _LINE_CHARS),
        failed_command=workaround.failed,
        cure=workaround.in_full,
        cure_kind=workaround.kind,
        change=workaround.change,
        sessions=len(met),
        cured=min(len(met), len(proof.worked_in)),
        machine_wide=machine_wide,
        projects=encounters.projects(met),
        evidence=[Moment(**encounters.history.moment(row.ref, row.position, row.time)) for row in met[:_EVIDENCE]],
    )
    return Found(pitfall, proof, rows, len(encounters.by_family(here.own(rows))))


def is_machine_wide(encounters: Encounters, proof: Proof, met: list[SymptomRow]) -> bool:
    """Two projects met it. Unless the workaround suits any project, it must also have served both."""
    rows = met if proof.suits_any_project else [one.row for one in proof.worked_in]
    return not proof.workaround.folder and len(encounters.projects(rows)) > 1


def _rank(found: Found) -> tuple[bool, int, int, bool, str]:
    """Of one failure's several lines, the one that gives a cause comes first."""
    failure, pitfall = found.proof.best.failure, found.pitfall
    gives_no_cause = failure.cause in (Cause.UNKNOWN, Cause.CODE)
    return is_a_verdict(failure.error), -found.sessions_here, -pitfall.sessions, gives_no_cause, found.rows[0].key


def _distinct(ranked: list[Found]) -> list[Found]:
    """One run prints many lines. A pitfall whose runs mostly belong to an earlier one with its workaround is that."""
    kept = []
    explained: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for found in ranked:
        runs = {(one.row.ref.id, one.row.position) for one in found.proof.worked_in}
        known = explained[found.proof.workaround.key]
        is_only_a_verdict = is_a_verdict(found.pitfall.error) and any(runs & other for other in explained.values())
        if 2 * len(runs & known) < len(runs) and not is_only_a_verdict:
            kept.append(found)
        known.update((row.ref.id, row.position) for row in found.rows)
    return kept
