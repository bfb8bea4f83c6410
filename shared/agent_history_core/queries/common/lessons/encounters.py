"""The times that sessions met one error, and which workaround they prove."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.queries.common.caching import method_cache
from agent_history_core.queries.common.lessons.durability import Doubt, Durability
from agent_history_core.queries.common.lessons.encounter import Encounter
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.lessons.workarounds import ANY_FILE, Workaround

_FOLLOWED_IN_A_SESSION = 4
_EXAMPLES = 8
_FRUITLESS_SESSIONS = 5  # so many without a workaround, and the older ones are not followed


class Proof(NamedTuple):
    """A workaround that still works, with one encounter for each session in which it did, the latest first."""

    best: Encounter  # the one to quote
    workaround: Workaround
    worked_in: list[Encounter]


class Encounters:
    """Follows failures for one request, and knows whose they were."""

    def __init__(self, survey: Survey) -> None:
        self.history, self.roots, self.families, self.era = survey.history, survey.roots, survey.families, survey.era
        self.durability = Durability(survey)
        self.doubts: list[tuple[Doubt, bool]] = []  # with their answers, which come from other sessions than the rows'
        self._encounter_at = method_cache(self._encounter)

    def by_family(self, rows: Iterable[SymptomRow]) -> dict[str, list[SymptomRow]]:
        found = defaultdict(list)
        for row in rows:
            found[self.families[row.ref.session]].append(row)
        return found

    def projects(self, rows: Iterable[SymptomRow]) -> list[str]:
        return list(dict.fromkeys(map(self.roots.root_of, dict.fromkeys(row.folder for row in rows))))

    def are_of_several_projects(self, rows: Iterable[SymptomRow]) -> bool:
        return _differ(self.roots.root_of(row.folder) for row in rows)

    def are_of_several_families(self, rows: Iterable[SymptomRow]) -> bool:
        return _differ(self.families[row.ref.session] for row in rows)

    def follow(self, rows: list[SymptomRow], most_sessions: int, enough: int | None = None) -> list[Encounter]:
        """A few rows of each session, in their order, until that leads nowhere or a workaround worked often enough."""
        found: list[Encounter] = []
        worked: Counter[str] = Counter()
        for number, of_family in enumerate(list(self.by_family(rows).values())[:most_sessions]):
            if (number >= _FRUITLESS_SESSIONS and not worked) or enough in worked.values():
                break
            for encounter in self._in_one_session(of_family):
                found.append(encounter)
                if workaround := encounter.findings.workaround:
                    worked[workaround.key] += 1
        return found

    def _in_one_session(self, rows: list[SymptomRow]) -> Iterator[Encounter]:
        """The latest shows whether a workaround still holds, and at the earliest it was most often worked out."""
        for row in list(dict.fromkeys([rows[0], rows[-1], *rows]))[:_FOLLOWED_IN_A_SESSION]:
            encounter = self._encounter_at(row)
            yield encounter
            if encounter.findings.is_cured or encounter.findings.was_harmless:
                return

    def _encounter(self, row: SymptomRow) -> Encounter:
        return Encounter(self.history, self.era, row, self.families[row.ref.session])

    def proofs(self, encounters: list[Encounter], preferred: Container[SymptomRow] = ()) -> Iterator[Proof]:
        """The workarounds that still work: the one of the most sessions first, then the more general, then the latest.

        Each is quoted from one of the preferred rows, if it can be.
        """
        by_key: dict[str, dict[str, Encounter]] = defaultdict(dict)
        for encounter in sorted(encounters, key=lambda encounter: -encounter.row.time):
            if workaround := encounter.findings.workaround:
                by_key[workaround.key].setdefault(encounter.family, encounter)
        programs = Counter(encounter.findings.program for encounter in encounters)
        for key in sorted(by_key, key=lambda key: (-len(by_key[key]), key.count(ANY_FILE))):
            worked_in = list(by_key[key].values())
            best = _most_typical([one for one in worked_in if one.row in preferred] or worked_in, programs)
            is_shown = best.findings.is_cured or len(worked_in) > 1 or best.findings.got_further
            if best.findings.workaround and is_shown:
                proof = Proof(best, best.findings.workaround, worked_in)
                if not self._stopped_working(proof, encounters):
                    yield proof

    def _stopped_working(self, proof: Proof, encounters: list[Encounter]) -> bool:
        best, last_success = proof.best.findings, proof.worked_in[0].row
        later = [encounter for encounter in encounters if encounter.row.time > last_success.time]
        if any(encounter.failed_despite(proof.workaround) for encounter in later):
            return True
        doubt = Doubt(proof.workaround, best.cause, best.working_suspects, last_success)
        is_outdated = self.durability.is_outdated(doubt)
        self.doubts.append((doubt, is_outdated))
        return is_outdated


def _differ(values: Iterator[str]) -> bool:
    first = next(values, None)
    return any(value != first for value in values)


def _most_typical(worked_in: list[Encounter], programs: Counter[str]) -> Encounter:
    """Of the latest with the program that failed most often, and that passed, the shortest to read."""
    program = max((one.findings.program for one in worked_in), key=programs.__getitem__)
    candidates = [one for one in worked_in if one.findings.program == program]
    cured = [one for one in candidates if one.findings.is_cured]
    candidates = [one for one in cured if one.findings.has_passed] or cured or candidates
    candidates = [one for one in candidates if one.findings.was_raced] or candidates  # such a one shows the cause too
    return min(candidates[:_EXAMPLES], key=_length_of_workaround)


def _length_of_workaround(encounter: Encounter) -> int:
    workaround = encounter.findings.workaround
    return len(workaround.in_full) if workaround else 0
