"""Missing homes, damage, a full disk and other programs' databases."""

import pytest

from agent_history_core.errors import NewerIndexError, StorageError
from agent_history_core.index.refresh.refresher import Refresher
from agent_history_core.index.store import schema
from support.machine import ids, sql


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_missing_root_is_no_deletion(machine, rebuild):
    machine.claude("s1").turn("fjord")
    machine.ask("refresh")
    machine.claude_home.rename(machine.home / "unmounted")
    assert machine.ask("refresh", rebuild=rebuild)["files_removed"] == 0
    assert machine.found("fjord") == ["s1"]
    assert "missing_root" in machine.problems()
    (machine.home / "unmounted").rename(machine.claude_home)
    machine.assert_equals_fresh_build("fjord")


def test_a_refresh_leaves_other_callers_roots_alone(machine):
    machine.claude("s1").turn("fjord")
    machine.ask("refresh")
    machine.claude_home = machine.home / "second"
    machine.claude("s2").turn("fjord")
    assert sorted(machine.found("fjord")) == ["s1", "s2"]


@pytest.mark.parametrize("damage", ["garbage", "truncated", "empty", "middle"])
def test_a_damaged_index_is_set_aside_and_rebuilt(machine, damage):
    for number in range(30):
        machine.claude(f"s{number}").turn(f"fjord number{number}")
    machine.ask("refresh")
    data = machine.index.read_bytes()
    damaged = {
        "garbage": b"x" * 9999,
        "truncated": data[: len(data) // 2],
        "empty": b"",
        "middle": data[:20_000] + b"x" * (len(data) - 20_000),
    }
    machine.index.write_bytes(damaged[damage])
    result = machine.search("number7")
    assert ids(result)[0] == "s7"
    if damage != "empty":
        assert "set aside" in result["notes"][0] and "set_aside" in machine.problems()


@pytest.mark.posix
def test_a_full_disk_gives_a_clear_message_and_an_old_answer(machine):
    import resource

    machine.claude("s1").turn("fjord")
    machine.ask("refresh")
    machine.claude("s2").turn("lagoon " + " ".join(f"w{number}" for number in range(60_000)))
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))}
    assert "free some disk space" in machine.cli("refresh", code=1, **full).stderr
    result = machine.json("search", "fjord", **full)
    assert ids(result) == ["s1"] and result["index"]["stale"]
    assert machine.found("lagoon") == ["s2"]


def test_a_newer_index_and_a_strangers_database_are_never_written(machine):
    machine.claude("s1").turn("fjord")
    machine.ask("refresh")
    sql(machine.index, f"PRAGMA user_version = {schema.VERSION + 1}")
    other = machine.home / "other.sqlite"
    sql(other, "CREATE TABLE precious (x)")
    for path, error in ((machine.index, NewerIndexError), (other, StorageError)):
        before = path.read_bytes()
        with pytest.raises(error):
            machine.ask("refresh", index=path, rebuild=True)
        assert path.read_bytes() == before


def test_verify_notices_an_index_that_differs_from_its_sources(machine):
    session = (
        machine.claude("s1")
        .raw({"type": "progress", "data": "x" * 300_000})
        .turn("camel")
        .raw({"type": "progress", "data": "x" * 999})
    )
    assert machine.ask("status", verify=True)["verified"]
    with session.path.open("r+b") as file:  # the one rewrite that looks like an append
        file.write(session.path.read_bytes().replace(b"camel", b"zebra") + b"\n")
    sql(machine.index, "UPDATE files SET messages = 99")
    status = machine.json("status", "--verify", code=1)
    assert {problem["kind"] for problem in status["problems"]} == {"differs", "database"}
    machine.ask("refresh", rebuild=True)
    assert machine.found("zebra") == ["s1"] and machine.ask("status", verify=True)["verified"]


def test_a_file_that_another_process_read_meanwhile_is_not_counted_again(machine, monkeypatch):
    machine.claude("s1").turn("ferry")
    look = Refresher.look

    def overtaken(refresher, paths=None):
        plan = look(refresher, paths)
        assert machine.json("refresh")["files_changed"] == 1
        return plan

    monkeypatch.setattr(Refresher, "look", overtaken)
    assert machine.ask("refresh")["files_changed"] == 0
