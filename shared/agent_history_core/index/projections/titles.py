"""The terms of the titles that sessions were given."""

from typing import TYPE_CHECKING

import msgspec

from agent_history_core.extract import terms
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.projections.content import BlockContent
from agent_history_core.index.projections.text import phrase

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot


class Titles(Projection[None]):
    """Owns `titles`, whose rowid is the session's. It takes nothing from single blocks."""

    name = "titles"
    version = 2
    tables = ("titles",)
    schema = "CREATE VIRTUAL TABLE titles USING fts5 (terms, tokenize=ascii);\n"

    @staticmethod
    def derive(block: BlockContent) -> None:
        return None

    def add(self, block: int, rows: None) -> None:
        pass

    def remove(self, block: int, rows: None) -> None:
        pass

    def retitle(self, session: int, title: str) -> None:
        new = " ".join(terms.terms(terms.tokens(title)).split())
        row = self.db.execute("SELECT terms FROM titles WHERE rowid = ?", (session,)).fetchone()
        old = row[0] if row else ""
        if old and old != new:
            self.db.execute("DELETE FROM titles WHERE rowid = ?", (session,))
        if new and old != new:
            self.db.execute("INSERT INTO titles (rowid, terms) VALUES (?, ?)", (session, new))

    def purge(self) -> None:
        self.db.execute("INSERT INTO titles (titles) VALUES ('optimize')")

    def check(self) -> list[str]:
        return self.faults(
            {"a title has no session": "SELECT 1 FROM titles WHERE rowid NOT IN (SELECT id FROM sessions)"}
        )


PROJECTION = Titles


class TitleTerms(dict[str, list[int]]):
    """For each term, the sessions whose title holds it. It is read when it is first asked for."""

    def __init__(self, snapshot: "Snapshot") -> None:
        self._db = snapshot.db

    def __missing__(self, stem: str) -> list[int]:
        query = "SELECT json_group_array(rowid) FROM titles(?)"
        found = self._db.execute(query, (phrase([stem]).removesuffix("*"),)).fetchone()[0]
        self[stem] = sessions = msgspec.json.decode(found, type=list[int])
        return sessions
