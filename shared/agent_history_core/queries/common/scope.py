"""A request's filters, as a condition on blocks."""

import sqlite3
from collections.abc import Iterable

import msgspec

from agent_history_core.caller import Caller
from agent_history_core.errors import UsageError
from agent_history_core.queries.common import projects, times
from agent_history_core.queries.common.types import Filtered

BLOCKS = "blocks b JOIN files f ON f.id = b.file JOIN sessions s ON s.id = f.session"
AMONG = "IN (SELECT value FROM json_each(?))"


def as_list(values: Iterable[int | str]) -> str:
    """The parameter for `AMONG`."""
    return msgspec.json.encode(list(values)).decode()


class Scope:
    """`where` and `values` test `b`, `f` and `s`, as `BLOCKS` joins them."""

    def __init__(self, db: sqlite3.Connection, given: Filtered, caller: Caller) -> None:
        self._db = db
        self._tests: list[str] = []
        self.values: list[int | str] = []
        self.notes: list[str] = []
        self.since = times.bound("since", given.since, caller) if given.since else None
        self.until = times.bound("until", given.until, caller) if given.until else None
        self.by_turn = bool(given.since or given.until or given.branch)
        if self.since is not None and self.until is not None and self.since > self.until:
            raise UsageError(f"since ({given.since}) is later than until ({given.until})")
        if given.project.strip():
            folders = projects.matching(db, given.project, caller)
            self.narrow(f"s.project {AMONG}", as_list(folders))
            self.notes += [] if folders else [f"No indexed session belongs to the project {given.project[:200]!r}."]
        for test, value in (
            ("s.source = ?", given.source),
            ("b.branch = ?", given.branch or None),
            ("b.ended >= ?", self.since),
            ("b.started <= ?", self.until),
        ):
            if value is not None:
                self.narrow(test, value)

    def narrow(self, test: str, value: int | str) -> None:
        self._tests.append(test)
        self.values.append(value)

    @property
    def where(self) -> str:
        return " AND ".join(self._tests) or "1"

    def blocks(self) -> set[int] | None:
        """The blocks that pass; None if all do."""
        if not self._tests:
            return None
        query = f"SELECT json_group_array(b.id) FROM {BLOCKS} WHERE {self.where}"
        return msgspec.json.decode(self._db.execute(query, self.values).fetchone()[0], type=set[int])
