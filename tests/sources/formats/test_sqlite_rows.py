"""Another program's database: in use, locked, damaged, and holding credentials. opencode's stands for them all."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from agent_history_core.sources.formats.foreign_database import ForeignDatabase
from sources.opencode.writers import Rows
from support.machine import sql

OWNER = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
for statement in sys.stdin:
    print(db.execute(statement).fetchall(), flush=True)
"""


@pytest.fixture
def session(machine):
    return Rows(machine.home_of("opencode"), "s1").turn("harbour")


@contextmanager
def owner(machine, path):
    """A process that keeps the database open, as a function that runs a statement there."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with machine.spawn([sys.executable, "-c", OWNER, str(path)], **pipes) as process:

        def run(statement):
            print(statement, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        run("SELECT count(*) FROM session")
        yield run


def test_a_commit_is_seen_while_it_is_only_in_the_log_and_the_owner_is_not_held_up(machine, session):
    machine.daemon()
    shim = machine.shim()
    with owner(machine, session.path) as run:
        for number in range(10):
            session.turn(f"w{number}x")
            assert os.path.getsize(f"{session.path}-wal")
            assert f"s1 turn {number + 2}" in shim.call("search_history", query=f"w{number}x")
        assert run("PRAGMA wal_checkpoint(TRUNCATE)") == "[(0, 0, 0)]"


def test_what_is_not_committed_is_not_history(machine, session):
    with owner(machine, session.path) as run:
        run("BEGIN")
        run("DELETE FROM session")
        assert machine.found("harbour") == ["s1"]


def test_a_locked_database_gives_a_stale_answer_and_is_no_deletion(machine, session):
    machine.ask("refresh")
    session.turn("capstan")
    with owner(machine, session.path) as run:
        run("PRAGMA journal_mode = DELETE")
        run("BEGIN EXCLUSIVE")
        run("DELETE FROM part")
        result = machine.search("harbour")
        assert len(result["results"]) == 1
        assert result["index"]["stale"] and "is locked" in result["index"]["reason"]
    result = machine.search("capstan")
    assert (len(result["results"]), result["index"]["stale"]) == (1, False)


@pytest.mark.parametrize("content", [b"", b"not a database" * 99], ids=["emptied", "overwritten"])
def test_a_damaged_database_is_reported_and_is_no_deletion(machine, session, content):
    machine.ask("refresh")
    session.path.write_bytes(content)
    os.utime(session.path, (1e9, 1e9))
    assert machine.problems()["unreadable"]["paths"][0].startswith(str(session.path))
    assert machine.found("harbour") == ["s1"]


def test_a_layout_that_is_not_known_is_reported_and_is_no_deletion(machine, session):
    machine.ask("refresh")
    sql(session.path, "ALTER TABLE session RENAME TO session_v9")
    assert "format is unknown" in str(machine.problems()["unreadable"])
    assert machine.found("harbour") == ["s1"]


def test_one_damaged_row_spares_the_rest(machine, session):
    session.turn("capstan")
    sql(session.path, "UPDATE part SET data = '{\"type' WHERE data LIKE '%harbour%'")
    assert machine.found("capstan") == ["s1"]
    assert "damaged" in machine.problems()


def test_only_the_named_tables_can_be_read(session):
    with pytest.raises(OSError, match="prohibited"), ForeignDatabase(str(session.path), ["part"]).transaction() as db:
        assert db.execute("SELECT count(*) FROM part").fetchone() == (3,)
        db.execute("SELECT value FROM credential")


def test_a_change_to_one_session_reads_no_other(machine, session):
    for number in range(5):
        Rows(session.home, f"other{number}").turn("bilge")
    machine.ask("refresh")
    session.turn("capstan")
    assert machine.ask("refresh")["files_changed"] == 1
