"""Damage to the archive costs what it hit, and holds up nothing else."""

import os
import sqlite3
from contextlib import closing

import pytest

from agent_history_core.caller import Caller, Freshness
from agent_history_core.engine import Engine
from agent_history_core.index.refresh import Refresher
from agent_history_core.index.store import archive as archive_module
from agent_history_core.index.store import schema
from agent_history_core.operations import BY_COMMAND
from support.machine import ids, prompts, sql


@pytest.fixture
def archive(machine):
    machine.configure("archive = true")
    return machine.data / "history_graph.archive.sqlite"


def flip_a_bit(archive, session, seq, column="payload"):
    where = f"seq = {seq} AND copy = (SELECT id FROM copies WHERE session = '{session}')"
    [(value,)] = sql(archive, f"SELECT CAST({column} AS BLOB) FROM blocks WHERE {where}")
    damaged = bytearray(value)
    damaged[len(value) // 2] ^= 1
    kind = "TEXT" if column == "cwd" else "BLOB"
    sql(archive, f"UPDATE blocks SET {column} = CAST(x'{damaged.hex()}' AS {kind}) WHERE {where}")


def verified(machine):
    return machine.ask("status", verify=True)["verified"]


@pytest.mark.parametrize("column", ["payload", "chain", "cwd"])
@pytest.mark.parametrize("then", ["on", "off"])
def test_a_damaged_block_costs_that_block(machine, archive, column, then):
    gone = machine.claude("gone").turn("first fjord").turn("second inlet").turn("third reef")
    machine.claude("live").turn("lagoon")
    machine.ask("refresh")
    gone.path.unlink()
    machine.index.unlink()
    flip_a_bit(archive, "gone", 1, column)
    machine.configure(f"archive = {str(then == 'on').lower()}")
    assert prompts(machine, "gone") == ["first fjord", "third reef"]
    assert machine.found("lagoon") == ["live"]
    assert "1 block is damaged" in machine.problems()["archive"]["message"]
    assert not verified(machine)
    machine.ask("forget", session_id="gone")
    assert verified(machine)


@pytest.mark.parametrize("occasion", ["verify", "refresh", "rebuild", "deleted index", "deleted transcript"])
def test_a_transcript_that_still_exists_mends_its_copy(machine, archive, occasion):
    session = machine.claude("s1").turn("first fjord").turn("second inlet")
    machine.ask("refresh")
    flip_a_bit(archive, "s1", 0)
    if occasion == "verify":
        [problem] = machine.ask("status", verify=True)["problems"]
        assert "now mended" in problem["message"]
    elif occasion == "deleted index":
        machine.index.unlink()
    elif occasion == "deleted transcript":
        session.path.unlink()
    if occasion in ("refresh", "rebuild"):
        machine.ask("refresh", rebuild=occasion == "rebuild")
    machine.ask("list")
    session.path.unlink(missing_ok=True)
    machine.index.unlink()
    assert prompts(machine, "s1") == ["first fjord", "second inlet"] and verified(machine)


def test_damaged_facts_cost_no_text(machine, archive):
    session = machine.claude("s1").turn("fjord")
    machine.ask("refresh")
    session.path.unlink()
    machine.index.unlink()
    sql(archive, "UPDATE copies SET facts = x'c1c1', title = CAST(x'ff' AS TEXT)")
    assert machine.found("fjord") == ["s1"] and not verified(machine)


def test_damaged_facts_are_mended_from_the_index(machine, archive):
    machine.claude("s1").turn("fjord")
    machine.ask("refresh")
    [(facts,)] = sql(archive, "SELECT facts FROM copies")
    sql(archive, f"UPDATE copies SET facts = x'{facts.replace(b'shop', b'shoq').hex()}'")
    machine.ask("refresh")
    assert sql(archive, "SELECT facts FROM copies") == [(facts,)]


@pytest.mark.parametrize("written_over_by", ["nothing", "a backup"])
def test_an_archive_that_is_written_over_in_place_is_filled_and_purged_again(machine, archive, written_over_by):
    machine.claude("private").turn("zanzibarqx")
    machine.ask("refresh")
    backup = archive.read_bytes()
    gone = machine.claude("gone").turn("fjord")
    machine.ask("forget", session_id="private")
    gone.path.unlink()
    machine.ask("refresh")
    archive.write_bytes(backup if written_over_by == "a backup" else b"")
    machine.ask("refresh")
    assert b"anzibarqx" not in machine.stored_bytes()
    machine.index.unlink()
    assert ids(machine.ask("list")) == ["gone"]


def test_a_damaged_page_costs_the_sessions_on_it(machine, archive):
    sessions = [machine.claude(f"s{number}").turn("fjord", os.urandom(500).hex()) for number in range(40)]
    machine.ask("refresh")
    for session in sessions:
        session.path.unlink()
    machine.claude("live").turn("fjord")
    machine.index.unlink()
    [(payload,)] = sql(archive, "SELECT payload FROM blocks LIMIT 1 OFFSET 20")
    data = archive.read_bytes()
    page = data.index(payload) // 4096 * 4096
    archive.write_bytes(data[:page] + b"x" * 4096 + data[page + 4096 :])
    found = ids(machine.ask("list", limit=99))
    assert "live" in found and 30 < len(found) < 41 and not verified(machine)


def test_while_the_archive_is_unusable_indexing_goes_on_and_the_index_keeps_what_is_deleted(machine, archive):
    deleted, compacted = machine.claude("deleted").turn("fjord"), machine.claude("compacted").turn("inlet")
    machine.ask("refresh")
    archive.write_bytes(b"garbage" * 999)
    deleted.path.unlink()
    compacted.path.write_bytes(b"")
    compacted.turn("reef")
    machine.claude("new").turn("lagoon")
    result = machine.search("lagoon")
    assert ids(result) == ["new"] and "archive" in result["index"]["reason"] and not result["index"]["partial"]
    assert "archive" in machine.problems() and not verified(machine)
    archive.unlink()
    assert not machine.problems()
    machine.index.unlink()
    assert (prompts(machine, "deleted"), prompts(machine, "compacted")) == (["fjord"], ["inlet", "reef"])


@pytest.mark.parametrize("archiving", ["true", "false"])
def test_an_unusable_archive_holds_up_no_exclusion_and_is_purged_once_it_is_back(machine, archive, archiving):
    private = machine.claude("private", cwd="/work/vault").turn("zanzibarqx")
    machine.ask("refresh")
    private.path.unlink()
    machine.ask("refresh")
    backup = archive.read_bytes()
    archive.write_bytes(b"x" * 16 + backup[16:])
    machine.configure(f"archive = {archiving}\nexclude = ['/work/vault']")
    machine.claude("new").turn("lagoon")
    assert ids(machine.ask("list")) == ["new"] and sorted(machine.problems()) == ["archive", "unpurged"]
    archive.write_bytes(backup)
    assert ids(machine.ask("list")) == ["new"] and not machine.problems()
    assert b"anzibarqx" not in machine.stored_bytes()


def test_an_answer_is_partial_until_the_archive_is_restored(machine, archive, monkeypatch):
    for number in range(3):
        session = machine.claude(f"s{number}").turn("fjord")
        machine.ask("refresh")
        session.path.unlink()
    machine.index.unlink()
    monkeypatch.setattr(archive_module, "_RESTORED_BYTES_PER_BATCH", 1)
    seen = []
    with closing((store := machine.store()).database):
        store.upgrade()
        for _ in store.tidy_steps(1):
            result = Engine(Refresher(store)).run(BY_COMMAND["list"].parse({}), Caller(), None, Freshness.AS_IS)
            seen.append((result.total, result.index.partial))
    assert seen == [(1, True), (2, True), (3, True)]
    assert not machine.ask("list")["index"]["partial"]


def test_a_later_releases_archive_is_left_alone(machine, archive):
    machine.claude("s1").turn("fjord")
    machine.ask("refresh")
    with closing(sqlite3.connect(archive)) as db:
        db.execute(f"PRAGMA user_version = {schema.VERSION + 99}")
    before = archive.read_bytes()
    machine.claude("s2").turn("lagoon")
    assert "upgrade agent-history-mcp" in machine.search("lagoon")["index"]["reason"]
    assert archive.read_bytes() == before
