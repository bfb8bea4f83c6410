"""Pitfalls: failures that independent sessions met, with the workaround that was seen to get past them."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from agent_history_core.extract import failures, shell
from agent_history_core.extract.causes import Cause, is_a_verdict
from agent_history_core.extract.text import one_line
from agent_history_core.index.projections import symptoms
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.index.selection import Selection
from agent_history_core.index.store import command_uses
from agent_history_core.queries.common.cursor import Cursor, Item
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.durability import Doubt
from agent_history_core.queries.common.lessons.encounter import Encounter, Findings
from agent_history_core.queries.common.lessons.encounters import Encounters, Proof
from agent_history_core.queries.common.lessons.lesson_types import Pitfall
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.lessons.symptom_rows import Spread, rows_of, spreads
from agent_history_core.queries.common.lessons.workarounds import Workaround
from agent_history_core.queries.common.memory import PackedMemory
from agent_history_core.queries.common.project_roots import user_of
from agent_history_core.queries.common.types import Moment

_EVIDENCE = 10
_ALL_OVER = 3  # projects
_LINE_CHARS = 300
_LEAST_CURED_SHARE = 0.25
_POSITIONS = 64  # no block has more messages


class Effort(NamedTuple):
    """How far to look."""

    errors: int  # that the selection met
    errors_from_elsewhere: int
    sessions: int  # that are followed for each
    sessions_elsewhere: int


THOROUGH = Effort(errors=150, errors_from_elsewhere=30, sessions=30, sessions_elsewhere=6)
CHIEF_ONLY = Effort(errors=40, errors_from_elsewhere=8, sessions=4, sessions_elsewhere=3)


class Found(NamedTuple):
    """A pitfall, with what is needed of the failures that it was made from."""

    pitfall: Pitfall
    row: SymptomRow  # of the one that is quoted
    findings: Findings  # of that
    workaround: Workaround
    suspects: frozenset[str]  # of all that it got past
    short_commands: list[str]  # of those, after that of the quoted one
    cured_runs: frozenset[int]  # see `_run`
    runs: list[int]  # all that met it
    agents: frozenset[str]
    sessions_here: int  # of those that met it, the ones in the selection

    @property
    def is_of_a_sandbox(self) -> bool:
        """Whether it may be an agent's sandbox that refused. Agents differ in theirs."""
        return self.pitfall.cure_kind == "outside_sandbox" or "not permitted" in self.pitfall.error.lower()


class _OfError(NamedTuple):
    """One error's pitfalls. They hold while its sessions are unchanged, and the doubts have the same answers."""

    found: list[Found]
    doubts: list[tuple[Doubt, bool]]


_KEYS = PackedMemory(1 << 16, list[str])
_ERRORS = PackedMemory(2 << 20, _OfError, compressed=True)


def _run(row: SymptomRow) -> int:
    """A number for the run that printed it."""
    return row.ref.id * _POSITIONS + row.position


def _moment(history: History, row: SymptomRow) -> Moment:
    """Only commands have symptoms, so the cursor is known without reading the block."""
    ref = row.ref
    cursor = Cursor(ref.session_turn, Item(is_work=1, seq=ref.seq, position=row.position), agent=ref.agent)
    return Moment(**history.place(ref, row.time), cursor=str(cursor))


def find_pitfalls(survey: Survey, selection: Selection, effort: Effort = THOROUGH) -> list[Found]:
    """Those that the selection met, the commonest first, and then the machine's that its commands could meet."""
    keys = _likeliest_keys(survey, selection, effort)
    encounters = Encounters(survey)
    here = _Here(encounters, selection)
    found = [one for spread in spreads(survey, keys) for one in _recalled(survey, encounters, spread, here, effort)]
    return _distinct(sorted(filter(here.is_concerned_by, found), key=_rank))


def _likeliest_keys(survey: Survey, selection: Selection, effort: Effort) -> list[str]:
    snapshot = survey.snapshot

    def of_all_projects(read: Callable[[], list[str]]) -> list[str]:
        key = hash((survey.transcripts, symptoms.fingerprint(snapshot), selection.is_everything, effort))
        return _KEYS.recall(survey.era, key, read)

    recurring = partial(symptoms.recurring_keys, snapshot, selection, effort.errors)
    if selection.folders is None:
        return of_all_projects(recurring) if selection.is_everything else recurring()
    widespread = partial(symptoms.keys_of_several_folders, snapshot, effort.errors_from_elsewhere)
    return recurring() + of_all_projects(widespread)


def _recalled(survey: Survey, encounters: Encounters, spread: Spread, here: "_Here", effort: Effort) -> list[Found]:
    projects = map(survey.roots.root_of, spread.folders)
    key = hash((spread.key, survey.fingerprint_of(spread.sessions), *projects, here.fingerprint_for(spread), effort))
    kept = _ERRORS.get(survey.era, key)
    if kept is None or any(encounters.durability.is_outdated(doubt) != answer for doubt, answer in kept.doubts):
        encounters.doubts = []
        rows = here.of_its_user(rows_of(survey, spread))
        found = _pitfalls_of(encounters, rows, here, effort) if here.may_concern(rows) else []
        kept = _OfError(found, encounters.doubts)
        _ERRORS.put(survey.era, key, kept)
    return kept.found


def is_proven(proof: Proof, followed: list[Encounter]) -> bool:
    """One cure is enough for an error that says just what is wrong. Any other may have had several causes."""
    best, worked = proof.best.findings, len(proof.worked_in)
    if worked > 1:
        return worked >= _LEAST_CURED_SHARE * len({encounter.family for encounter in followed})
    if proof.workaround.kind == "retry" or best.is_doubtful or any(one.findings.was_harmless for one in followed):
        return False
    if best.cause is Cause.CODE:  # a red test is a pitfall only if nothing but its surroundings had to change
        return proof.workaround.kind == "outside_sandbox" or proof.workaround.sets_a_variable
    key = proof.best.row.key
    return "<path>" not in key or bool(failures.quoted_names(key))


class _Here:
    """The part of the history that is asked about."""

    def __init__(self, encounters: Encounters, selection: Selection) -> None:
        self._encounters, self._snapshot, self._selection = encounters, encounters.history.snapshot, selection
        self._met = None if selection.is_everything else symptoms.blocks_by_key(self._snapshot, selection)
        self._blocks = None if self._met is None else set().union(*self._met.values())
        self._users = set(map(user_of, selection.folders or ())) - {""}
        self._user_of = cache(user_of)

    def fingerprint_for(self, spread: Spread) -> int:
        """Of what the selection means for an error. It is the same for all of a user's projects that never met it."""
        own = None if self._met is None else frozenset(self._met.get(spread.key, ()))
        return hash((own, frozenset(self._users)))

    def own(self, rows: list[SymptomRow]) -> list[SymptomRow]:
        return rows if self._blocks is None else [row for row in rows if row.ref.id in self._blocks]

    def others(self, rows: list[SymptomRow]) -> list[SymptomRow]:
        return [] if self._blocks is None else [row for row in rows if row.ref.id not in self._blocks]

    def of_its_user(self, rows: list[SymptomRow]) -> list[SymptomRow]:
        """A history may hold the sessions of other people's machines."""
        users = {*self._users, ""}
        return [row for row in rows if self._user_of(row.folder) in users] if self._users else rows

    def may_concern(self, rows: list[SymptomRow]) -> bool:
        is_recurring = self._encounters.are_of_several_families(rows)
        return is_recurring and (self._encounters.are_of_several_projects(rows) or bool(self.own(rows)))

    def is_concerned_by(self, found: Found) -> bool:
        """One that it never met must be all over the machine, or come from a command and an agent that it has too."""
        if found.sessions_here or len(found.pitfall.projects) >= _ALL_OVER:
            return bool(found.sessions_here) or self._has_an_agent_of(found)
        names = found.suspects.union(step.name for step in shell.steps(found.workaround.command))
        return command_uses.is_any_run_in(self._snapshot, self._selection, names) and self._has_an_agent_of(found)

    def _has_an_agent_of(self, found: Found) -> bool:
        selections = (self._selection._replace(source=agent) for agent in found.agents)
        return not found.is_of_a_sandbox or any(self._snapshot.latest_sessions(one, 1, 0)[1] for one in selections)


def _pitfalls_of(encounters: Encounters, rows: list[SymptomRow], here: _Here, effort: Effort) -> list[Found]:
    """One error's: a single one for the machine, or else one for each project in which it recurs."""
    own = here.own(rows)
    preferred = set(own)
    followed = encounters.follow(own, effort.sessions)
    if not any(encounter.findings.was_harmless for encounter in followed):
        followed += encounters.follow(here.others(rows), effort.sessions_elsewhere)
    if not any(encounter.findings.workaround for encounter in followed):
        return []
    harmless = {encounter.family for encounter in followed if encounter.findings.was_harmless}
    rows = [row for row in rows if encounters.families[row.ref.session] not in harmless]

    def proof_among(some: list[Encounter]) -> Proof | None:
        return next((proof for proof in encounters.proofs(some, preferred) if is_proven(proof, some)), None)

    if (
        encounters.are_of_several_projects(rows)
        and (proof := proof_among(followed))
        and is_machine_wide(encounters, proof, rows)
    ):
        return [_found(encounters, proof, rows, here, machine_wide=True)]
    found = []
    for project in encounters.projects(own):
        met = [row for row in rows if encounters.roots.root_of(row.folder) == project]
        there = [one for one in followed if encounters.roots.root_of(one.row.folder) == project]
        if encounters.are_of_several_families(met) and (proof := proof_among(there)):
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
        evidence=[_moment(encounters.history, row) for row in met[:_EVIDENCE]],
    )
    return Found(
        pitfall=pitfall,
        row=proof.best.row,
        findings=proof.best.findings,
        workaround=workaround,
        suspects=frozenset(name for one in proof.worked_in for name in one.findings.suspects),
        short_commands=[one.findings.short_command for one in (proof.best, *proof.worked_in)],
        cured_runs=frozenset(_run(one.row) for one in proof.worked_in),
        runs=list(map(_run, rows)),
        agents=frozenset(row.source for row in rows),
        sessions_here=len(encounters.by_family(here.own(rows))),
    )


def is_machine_wide(encounters: Encounters, proof: Proof, met: list[SymptomRow]) -> bool:
    """Two projects met it. Unless the workaround suits any project, it must also have served both."""
    rows = met if proof.best.findings.suits_any_project else [one.row for one in proof.worked_in]
    return not proof.workaround.folder and encounters.are_of_several_projects(rows)


def _rank(found: Found) -> tuple[bool, int, int, bool, str]:
    """Of one failure's several lines, the one that gives a cause comes first."""
    gives_no_cause = found.findings.cause in (Cause.UNKNOWN, Cause.CODE)
    return is_a_verdict(found.row.line), -found.sessions_here, -found.pitfall.sessions, gives_no_cause, found.row.key


def _distinct(ranked: list[Found]) -> list[Found]:
    """One run prints many lines. A pitfall whose runs mostly belong to an earlier one with its workaround is that."""
    kept = []
    explained: dict[str, set[int]] = defaultdict(set)
    for found in ranked:
        runs, known = found.cured_runs, explained[found.workaround.key]
        is_only_a_verdict = is_a_verdict(found.pitfall.error) and any(runs & other for other in explained.values())
        if 2 * len(runs & known) < len(runs) and not is_only_a_verdict:
            kept.append(found)
        known.update(found.runs)
    return kept
