"""The times that sessions met one error, and which workaround they prove."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from agent_history_core.extract.causes import Cause, cause
from agent_history_core.extract.symptoms import misread_word
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.caching import method_cache
from agent_history_core.queries.common.curing.cures import Sequel, messages_after, sequel_of
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.changes import workaround_in
from agent_history_core.queries.common.lessons.durability import is_outdated, is_turned_away
from agent_history_core.queries.common.lessons.independence import families
from agent_history_core.queries.common.lessons.misread_words import respelling
from agent_history_core.queries.common.lessons.near_retries import near_retry
from agent_history_core.queries.common.lessons.workarounds import ANY_FILE, Workaround, working_part
from agent_history_core.queries.common.project_roots import ProjectRoots

_FOLLOWED_IN_A_SESSION = 4
_EXAMPLES = 8
_FRUITLESS_SESSIONS = 5  # so many without a workaround, and the older ones are not followed


class Encounter(NamedTuple):
    """One failure, and what came of it."""

    row: SymptomRow
    family: str
    failure: FailedRun
    sequel: Sequel
    workaround: Workaround | None
    is_doubtful: bool = False  # see `near_retries`

    @property
    def is_cured(self) -> bool:
        return self.sequel.outcome == "cured"

    @property
    def has_passed(self) -> bool:
        """Whether the very command that is quoted was seen to pass."""
        retry = self.sequel.retry
        return bool(command_runs.passed(retry.run) if retry else self.sequel.passed)

    @property
    def program(self) -> str:
        return next((step.program for step in self.failure.suspects), "")


class Proof(NamedTuple):
    """A workaround that still works, with one encounter for each session in which it did, the latest first."""

    best: Encounter  # the one to quote
    workaround: Workaround
    worked_in: list[Encounter]

    @property
    def suits_any_project(self) -> bool:
        """Whether it is the shell or the sandbox that objects, and the workaround uses nothing of a project's."""
        failure, workaround = self.best.failure, self.workaround
        is_missing = failure.shell_complaint.startswith("command not found")
        lacks_a_wrapper = is_missing and bool(workaround.dropped) and not workaround.added
        is_the_sandboxs = workaround.kind == "outside_sandbox" and failure.follows_from_a_refusal
        return bool(misread_word(failure.error)) or lacks_a_wrapper or is_the_sandboxs


class Encounters:
    """Follows failures for one request, and knows whose they were."""

    def __init__(self, history: History, roots: ProjectRoots) -> None:
        self.history, self.roots = history, roots
        self.families = families(history.snapshot)
        self._encounter_at = method_cache(self._encounter)

    def by_family(self, rows: Iterable[SymptomRow]) -> dict[str, list[SymptomRow]]:
        found = defaultdict(list)
        for row in rows:
            found[self.families[row.ref.session]].append(row)
        return found

    def projects(self, rows: Iterable[SymptomRow]) -> list[str]:
        return list(dict.fromkeys(self.roots.root_of(row.folder) for row in rows))

    def follow(self, rows: list[SymptomRow], most_sessions: int, enough: int | None = None) -> list[Encounter]:
        """A few rows of each session, in their order, until that leads nowhere or a workaround worked often enough."""
        found: list[Encounter] = []
        for number, of_family in enumerate(list(self.by_family(rows).values())[:most_sessions]):
            worked = Counter(encounter.workaround.key for encounter in found if encounter.workaround)
            if (number >= _FRUITLESS_SESSIONS and not worked) or enough in worked.values():
                break
            found += self._in_one_session(of_family)
        return found

    def _in_one_session(self, rows: list[SymptomRow]) -> Iterator[Encounter]:
        """The latest shows whether a workaround still holds, and at the earliest it was most often worked out."""
        for row in list(dict.fromkeys([rows[0], rows[-1], *rows]))[:_FOLLOWED_IN_A_SESSION]:
            encounter = self._encounter_at(row)
            yield encounter
            if encounter.is_cured or encounter.sequel.was_harmless:
                return

    def _encounter(self, row: SymptomRow) -> Encounter:
        messages = self.history.messages(row.ref.id)
        failure = FailedRun(messages[row.position], row.line, self.history.session(row.ref.session).project)
        later = partial(messages_after, self.history, row.ref, row.position)
        family = self.families[row.ref.session]
        if respelt := respelling(failure, later()):
            return Encounter(row, family, failure, Sequel("cured", respelt.kind, passed=True), respelt)
        sequel = sequel_of(failure, later(), messages[: row.position])
        near = None if sequel.kind or sequel.was_harmless else near_retry(failure, later())
        sequel = near or sequel
        found = workaround_in(failure, sequel)
        if found and sequel.retry and sequel.outcome != "cured" and is_turned_away(sequel.retry.run, found, row.key):
            found = None
        return Encounter(row, family, failure, sequel, found, is_doubtful=bool(near))

    def proofs(self, encounters: list[Encounter], preferred: Container[SymptomRow] = ()) -> Iterator[Proof]:
        """The workarounds that still work: the one of the most sessions first, then the more general, then the latest.

        Each is quoted from one of the preferred rows, if it can be.
        """
        by_key: dict[str, dict[str, Encounter]] = defaultdict(dict)
        for encounter in sorted(encounters, key=lambda encounter: -encounter.row.time):
            if encounter.workaround:
                by_key[encounter.workaround.key].setdefault(encounter.family, encounter)
        programs = Counter(encounter.program for encounter in encounters)
        for key in sorted(by_key, key=lambda key: (-len(by_key[key]), key.count(ANY_FILE))):
            worked_in = list(by_key[key].values())
            best = _most_typical([one for one in worked_in if one.row in preferred] or worked_in, programs)
            is_shown = best.is_cured or len(worked_in) > 1 or _got_further(best)
            if best.workaround and is_shown:
                proof = Proof(best, best.workaround, worked_in)
                if not self._stopped_working(proof, encounters):
                    yield proof

    def _stopped_working(self, proof: Proof, encounters: list[Encounter]) -> bool:
        last_success = proof.worked_in[0].row
        later = [encounter for encounter in encounters if encounter.row.time > last_success.time]
        if any(_failed_despite(proof.workaround, encounter) for encounter in later):
            return True
        return is_outdated(self.history, self.roots, proof.workaround, proof.best.failure, last_success)


def _most_typical(worked_in: list[Encounter], programs: Counter[str]) -> Encounter:
    """Of the latest with the program that failed most often, and that passed, the shortest to read."""
    program = max((one.program for one in worked_in), key=programs.__getitem__)
    candidates = [one for one in worked_in if one.program == program]
    cured = [one for one in candidates if one.is_cured]
    candidates = [one for one in cured if one.has_passed] or cured or candidates
    candidates = [one for one in candidates if one.sequel.was_raced] or candidates  # such a one shows the cause too
    return min(candidates[:_EXAMPLES], key=lambda one: len(one.workaround.in_full) if one.workaround else 0)


def _got_further(encounter: Encounter) -> bool:
    """The retry did not pass, but it was accepted and met something else, such as a red test."""
    return cause(encounter.sequel.next_error) not in (Cause.USAGE, Cause.MISSING)


def _failed_despite(workaround: Workaround, encounter: Encounter) -> bool:
    """Whether the error came although the workaround was used, at the first try or in answer to the error."""
    sequel = encounter.sequel
    if workaround.is_used_in(encounter.failure.run):
        return True
    in_vain = [*sequel.earlier_tries, *(sequel.steps if sequel.recurred else ())]
    tried = {working_part(run.text) for run in in_vain}
    if workaround.before and tried.issuperset(workaround.before):
        return True
    return sequel.recurred and sequel.retry is not None and workaround.is_used_in(sequel.retry.run)
