"""The commits that were made, the hashes that git showed later, and what was done to pull requests."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_history_core.extract import git
from agent_history_core.index.projections.base import BlockTable, Projection
from agent_history_core.index.projections.content import BlockContent
from agent_history_core.index.selection import AMONG, PLACED_BLOCKS, REF_COLUMNS, BlockRef, Selection, as_list
from agent_history_core.sources.events import Kind

if TYPE_CHECKING:
    from agent_history_core.index.store.snapshot import Snapshot

Rows = dict[str, list[tuple[Any, ...]]]  # by table
_SHORTEST_PRINTED = 7  # git abbreviates a hash to no fewer digits
_IN_TIME_ORDER = "ORDER BY made.time, sid, agent, seq, position, place_in_call"
# The hash of a quiet commit, from the first later log of its transcript that shows its subject.
_HASH = """coalesce(nullif(made.hash, ''), (
    SELECT seen.hash FROM sightings AS seen JOIN blocks AS later ON later.id = seen.block
    WHERE seen.subject = made.subject AND later.file = place.file AND later.seq > place.seq
    ORDER BY later.seq, seen.position, seen.place_in_call LIMIT 1
), '')"""


class CommitRow(NamedTuple):
    """A commit, and the command that made it."""

    commit: git.Commit
    time: int
    position: int
    ref: BlockRef


class PullRequestRow(NamedTuple):
    """What was done to a pull request, and the call that did it."""

    pull_request: git.PullRequest
    time: int
    position: int
    ref: BlockRef


class Commits(Projection[Rows]):
    """Owns `commits`, `sightings` and `pull_requests`."""

    name = "commits"
    version = 2
    tables = ("commits", "sightings", "pull_requests")
    removes_by_block = True
    schema = """
CREATE TABLE commits (
    block INT, position INT, place_in_call INT, time INT NOT NULL,
    hash TEXT NOT NULL, subject TEXT NOT NULL, branch TEXT NOT NULL, how TEXT NOT NULL,
    PRIMARY KEY (block, position, place_in_call)
) WITHOUT ROWID;
CREATE INDEX commits_by_hash ON commits (hash);
CREATE INDEX commits_by_subject ON commits (subject);
CREATE TABLE sightings (
    block INT, position INT, place_in_call INT, time INT NOT NULL, hash TEXT NOT NULL, subject TEXT NOT NULL,
    PRIMARY KEY (block, position, place_in_call)
) WITHOUT ROWID;
CREATE INDEX sightings_by_hash ON sightings (hash);
CREATE INDEX sightings_by_subject ON sightings (subject);
CREATE TABLE pull_requests (
    block INT, position INT, place_in_call INT, time INT NOT NULL,
    number INT NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL, action TEXT NOT NULL,
    PRIMARY KEY (block, position, place_in_call)
) WITHOUT ROWID;
CREATE INDEX pull_requests_by_number ON pull_requests (number);
"""

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        self._tables = {name: BlockTable(db, name) for name in self.tables}

    @staticmethod
    def derive(block: BlockContent) -> Rows:
        rows: Rows = {table: [] for table in Commits.tables}

        def note(table: str, position: int, time: int, values: Sequence[Any]) -> None:
            rows[table].append((position, len(rows[table]), time, *values))

        for number, commit in git.commits_among(found.message for found in block.messages):
            made = block.messages[number]
            note("commits", made.position, made.message.time, commit)
        for found in block.messages:
            if not found.message.output and found.message.kind is not Kind.COMMAND:
                continue
            for seen in git.sightings(found.message):
                if seen.subject:
                    note("sightings", found.position, found.message.time, (seen.hash, seen.subject))
            for pull_request in git.pull_requests(found.message):
                note("pull_requests", found.position, found.message.time, pull_request)
        return rows

    def add(self, block: int, rows: Rows) -> None:
        for name, added in rows.items():
            self._tables[name].add(block, added)

    def remove(self, block: int, rows: Rows) -> None:
        for table in self._tables.values():
            table.remove(block)

    def flush(self) -> None:
        for table in self._tables.values():
            table.flush()

    def check(self) -> list[str]:
        strays = "SELECT 1 FROM {} WHERE block NOT IN (SELECT id FROM blocks)"
        return self.faults({f"a row of {table} has no block": strays.format(table) for table in self.tables})


PROJECTION = Commits


def _commits(snapshot: "Snapshot", condition: str, values: Sequence[int | str]) -> list[CommitRow]:
    rows = snapshot.db.execute(
        f"SELECT {_HASH}, subject, made.branch, how, made.time, position,"
        f" {REF_COLUMNS} FROM commits AS made JOIN {PLACED_BLOCKS} ON place.id = block"
        f" WHERE {condition} {_IN_TIME_ORDER}",
        values,
    )
    return [CommitRow(git.Commit(*row[:4]), row[4], row[5], BlockRef(*row[6:])) for row in rows]


def _hash_test(table: str, digits: str) -> tuple[str, list[str]]:
    """The test of a stored hash that begins with the digits, or with which they begin."""
    start, stored = digits[:_SHORTEST_PRINTED], f"{table}.hash"
    agrees = f"substr({stored}, 1, {len(digits)}) = substr(?, 1, length({stored}))"
    return f"{stored} >= ? AND {stored} < ? AND {agrees}", [start, start + "g", digits]


def in_blocks(snapshot: "Snapshot", blocks: Iterable[int]) -> list[CommitRow]:
    """In the order in which they were made, like every list here."""
    return _commits(snapshot, f"block {AMONG}", [as_list(blocks)])


def with_hash(snapshot: "Snapshot", digits: str, selection: Selection) -> list[CommitRow]:
    """The commits with a hash, given in lower case. It may be longer or shorter than git printed it.

    Also those whose subject a later log of their project shows with that hash, as it does after a rebase.
    """
    condition, values = selection.condition()
    test, test_values = _hash_test("made", digits)
    rows = _commits(snapshot, f"{test} AND {condition}", [*test_values, *values])
    test, test_values = _hash_test("seen", digits)
    sighted = (
        f"SELECT subject, min(seen.time), project, block, position FROM sightings AS seen JOIN {PLACED_BLOCKS}"
        f" ON place.id = block WHERE {test} AND {condition} GROUP BY subject, project ORDER BY 2, 1, 3"
    )
    for subject, time, project, *log in snapshot.db.execute(sighted, [*test_values, *values]).fetchall():
        if all(row.commit.subject != subject for row in rows):
            namesakes = _commits(snapshot, "subject = ? AND made.time <= ? AND project = ?", [subject, time, project])
            rows += [row for row in namesakes[-1:] if not _is_another(snapshot, row.commit, digits, log)]
    return rows


def _is_another(snapshot: "Snapshot", commit: git.Commit, digits: str, log: Sequence[int]) -> bool:
    """Whether a log, given by its block and position, shows a commit beside the wanted one, which has its subject."""
    logged = snapshot.db.execute("SELECT hash FROM sightings WHERE block = ? AND position = ?", log)
    return any(git.is_same_hash(commit.hash, seen) and not git.is_same_hash(digits, seen) for (seen,) in logged)


def _pull_requests(snapshot: "Snapshot", condition: str, values: Sequence[int | str]) -> list[PullRequestRow]:
    rows = snapshot.db.execute(
        f"SELECT number, url, made.title, action, made.time, position, {REF_COLUMNS} FROM pull_requests AS made"
        f" JOIN {PLACED_BLOCKS} ON place.id = block WHERE {condition} {_IN_TIME_ORDER}",
        values,
    )
    return [PullRequestRow(git.PullRequest(*row[:4]), row[4], row[5], BlockRef(*row[6:])) for row in rows]


def pull_requests_in_blocks(snapshot: "Snapshot", blocks: Iterable[int]) -> list[PullRequestRow]:
    return _pull_requests(snapshot, f"block {AMONG}", [as_list(blocks)])


def pull_requests_numbered(snapshot: "Snapshot", number: int, selection: Selection) -> list[PullRequestRow]:
    """Of any repository in the selection."""
    condition, values = selection.condition()
    return _pull_requests(snapshot, f"number = ? AND {condition}", [number, *values])
