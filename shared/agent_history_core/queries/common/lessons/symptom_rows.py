"""The rows of each error. The machine's commonest have thousands, and every project's lessons begin with those."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from agent_history_core.index.projections import symptoms
from agent_history_core.index.projections.symptoms import SymptomRow
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.memory import PackedMemory


class Spread(NamedTuple):
    """Where an error was met."""

    key: str
    rows: int
    sessions: dict[int, int]  # the fingerprint of each that has one
    folders: list[str]


_SPREADS, _ROWS = PackedMemory(3 << 18, Spread), PackedMemory(1 << 20, list[SymptomRow], compressed=True)


def spreads(survey: Survey, keys: list[str]) -> Iterator[Spread]:
    """A key's rows are the same as before if their sessions are, and there are no more."""
    for key, count in symptoms.row_counts(survey.snapshot, keys).items():
        spread = _SPREADS.get(survey.era, hash(key))
        if spread is None or spread.rows != count or not spread.sessions.items() <= survey.states.items():
            rows = symptoms.with_keys(survey.snapshot, [key])
            sessions = {row.ref.session: survey.states[row.ref.session] for row in rows}
            spread = Spread(key, count, sessions, list(dict.fromkeys(row.folder for row in rows)))
            _SPREADS.put(survey.era, hash(key), spread)
            _ROWS.put(survey.era, _fingerprint(spread), rows)
        yield spread


def rows_of(survey: Survey, spread: Spread) -> list[SymptomRow]:
    """The latest first."""
    return _ROWS.recall(survey.era, _fingerprint(spread), partial(symptoms.with_keys, survey.snapshot, [spread.key]))


def _fingerprint(spread: Spread) -> int:
    return hash((spread.key, *spread.sessions.values()))
