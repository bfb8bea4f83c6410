"""The folders that the index knows of: where work took place, which were worktrees, and which were excluded."""

import sqlite3
from functools import cached_property

from agent_history_core.extract import paths
from agent_history_core.extract.text import scrub
from agent_history_core.index.checkouts import Checkouts, main_checkout
from agent_history_core.index.policy import Omissions, folders_of
from agent_history_core.sources.events import Facts


def of_work(db: sqlite3.Connection) -> list[str]:
    """Those in which the indexed sessions began, or went on."""
    query = "SELECT DISTINCT project FROM sessions UNION SELECT DISTINCT folder FROM blocks WHERE folder != ''"
    return [folder for (folder,) in db.execute(query)]


def excluded(db: sqlite3.Connection) -> list[str]:
    return [folder for (folder,) in db.execute("SELECT DISTINCT folder FROM exclusions")]


def checkouts(db: sqlite3.Connection) -> Checkouts:
    return Checkouts(dict(db.execute("SELECT folder, home FROM worktrees")), lambda: of_work(db) + excluded(db))


def remember_worktrees(db: sqlite3.Connection, facts: Facts) -> None:
    """A worktree is soon removed, and with it the `.git` file that shows whose it was."""
    for folder in folders_of(facts):
        if (home := main_checkout(folder)) != paths.in_main_checkout(folder):
            db.execute("INSERT OR REPLACE INTO worktrees VALUES (?, ?)", (folder, scrub(home)))


class Exclusions:
    """Owns the table of excluded sessions for one transaction.

    A session is excluded as a whole, subagents and all, once any of its transcripts has worked in an excluded folder.
    """

    def __init__(self, db: sqlite3.Connection, omissions: Omissions) -> None:
        self.additions = 0  # each may bear on transcripts that were taken in before it
        self._db, self._omissions = db, omissions
        self._verdicts: dict[str, bool] = {}

    @cached_property
    def _checkouts(self) -> Checkouts:
        return checkouts(self._db)

    def _excludes(self, folder: str) -> bool:
        if folder not in self._verdicts:
            self._verdicts[folder] = self._omissions.excludes(folder, self._checkouts.home)
        return self._verdicts[folder]

    def keeps_out(self, source: str, facts: Facts) -> bool:
        """Whether a transcript is forgotten or excluded. If it gives a reason to exclude its session, that is noted."""
        if self._omissions.exclude:
            session = (source, facts.session or facts.agent)
            for folder in filter(self._excludes, folders_of(facts)):
                insert = "INSERT OR IGNORE INTO exclusions (source, sid, folder) VALUES (?, ?, ?)"
                self.additions += self._db.execute(insert, (*session, folder)).rowcount
            query = "SELECT 1 FROM exclusions WHERE (source = ? AND sid = ?) OR sid = ?"
            if self._db.execute(query, (*session, facts.imported_from or None)).fetchone():
                return True
        return self._omissions.forgets(source, facts)

    def lift_outdated(self) -> None:
        """After a change of `exclude`."""
        lifted = [(folder,) for folder in excluded(self._db) if not self._excludes(folder)]
        self._db.executemany("DELETE FROM exclusions WHERE folder = ?", lifted)
