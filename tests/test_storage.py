"""Never lose: the archive, missing roots, damage, versions and the settings file."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from agent_history_core import config
from agent_history_core.errors import ConfigError, NewerIndexError, StorageError
from agent_history_core.index.refresh.refresher import Refresher
from agent_history_core.index.store import schema
from support.machine import ids

FROZEN = Path(__file__).parent / "frozen"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def test_without_the_archive_the_index_mirrors_the_sources(machine):
    session = machine.claude("s1").turn("fleeting words")
    machine.claude("fresh").turn("other")
    os.utime(session.path, (time.time() - 25 * 86400,) * 2)
    machine.ask("refresh")
    status = machine.ask("status")
    assert status["expiring_sessions"] == 1 and "archive = true" in status["problems"][0]["advice"]
    (machine.claude_home / "settings.json").write_text('{"cleanupPeriodDays": 365}')
    assert machine.ask("status")["expiring_sessions"] == 0
    session.path.unlink()
    assert machine.ask("refresh")["files_removed"] == 1
    assert machine.found("fleeting") == []


@pytest.mark.parametrize("then", ["nothing", "rebuild", "corrupt", "deleted index", "upgrade", "off"])
def test_an_archived_session_outlasts_its_transcript(machine, monkeypatch, then):
    session = (
        machine.claude("s1")
        .prompt("chart the fjord")
        .run("make maps", "Error: deep", 1)
        .answer("Charted.")
        .title("Fjords")
    )
    agent = machine.claude("s1", agent="a1").turn("sound the depths")
    machine.ask("refresh")
    machine.configure("archive = true")  # it covers what is there already
    machine.ask("refresh")
    session.turn("and the inlet")
    before = machine.ask("show", session_id="s1")
    session.path.unlink()
    agent.path.unlink()
    if then == "rebuild":
        machine.ask("refresh", rebuild=True)
    elif then == "corrupt":
        machine.index.write_bytes(b"garbage" * 999)
    elif then == "deleted index":
        machine.index.unlink()
    elif then == "upgrade":
        machine.ask("refresh")
        monkeypatch.setattr(schema, "DERIVATION", schema.DERIVATION + 1)
    elif then == "off":
        machine.configure("archive = false")
    [hit] = machine.search("fjord")["results"]
    assert (hit["archived"], hit["resume"], hit["title"]) == (True, None, "Fjords")
    assert machine.ask("show", session_id="s1")["turns"] == before["turns"]
    assert machine.found("depths") == ["s1"]
    assert machine.ask("status", verify=True)["verified"]


def test_the_archive_keeps_what_compaction_dropped_and_doubles_nothing(machine):
    machine.configure("archive = true")
    session = machine.claude("s1").turn("early fjord").turn("middle inlet")
    rollout = machine.codex("c1").turn("moved reef")
    machine.ask("refresh")
    session.path.write_bytes(b"".join(session.path.read_bytes().splitlines(keepends=True)[2:]))
    session.turn("late lagoon")
    rollout.path.rename(rollout.path.with_name("rollout-moved.jsonl"))
    for rebuild in (False, True):
        machine.ask("refresh", rebuild=rebuild)
        assert [turn["prompt"] for turn in machine.ask("show", session_id="s1")["turns"]] == [
            "early fjord",
            "middle inlet",
            "late lagoon",
        ]
        assert [(h["archived"], h["resume"]) for h in machine.search("fjord")["results"]] == [(True, None)]
        assert [(h["archived"], h["resume"]) for h in machine.search("reef")["results"]] == [(False, "codex resume c1")]
        assert sql(machine.data / "history_graph.archive.sqlite", "SELECT count(*) FROM copies") == [(3,)]


def test_a_damaged_archive_is_reported_and_left_alone(machine):
    machine.configure("archive = true")
    machine.claude("s1").turn("fjord")
    machine.ask("refresh")
    archive = machine.data / "history_graph.archive.sqlite"
    archive.write_bytes(b"garbage" * 999)
    machine.claude("s2").turn("lagoon")
    result = machine.search("fjord")
    assert ids(result) == ["s1"] and "archive" in result["index"]["reason"]
    assert archive.read_bytes() == b"garbage" * 999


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


@pytest.mark.parametrize("keep_index", [True, False])
@pytest.mark.parametrize("release", sorted(path.name for path in FROZEN.glob("v*")))
def test_frozen_samples_of_each_stored_format_open_whole(machine, release, keep_index):
    shutil.copytree(FROZEN / release, machine.data)
    with closing(sqlite3.connect(machine.index)) as db:
        assert db.execute("PRAGMA user_version").fetchone()[0] <= schema.VERSION
    if not keep_index:
        machine.index.unlink()
    machine.claude("forgotten-1").turn("zanzibarqx")
    machine.claude("excluded-1", cwd="/work/vault").turn("zanzibarqx")
    assert sorted(ids(machine.ask("list"))) == ["archived-1", "live-1"]
    [turn] = machine.ask("show", session_id="archived-1")["turns"]
    assert (turn["prompt"], turn["commands"][0]["exit_code"], turn["edited"]) == (
        "chart the fjord",
        1,
        ["/work/shop/fjord.py"],
    )
    assert machine.found("lagoon") == ["live-1"]
    assert machine.ask("status", verify=True)["verified"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_saved_on_windows_load(machine, encoding):
    other = machine.home / "syncé"
    machine.claude_home, own = other, machine.claude_home
    machine.claude("synced").turn("fjord")
    machine.claude_home = own
    machine.configure("archive = true\r\n\r\n[roots]\r\nclaude = ['~/syncé/projects']\r\n".encode(encoding))
    assert machine.found("fjord") == ["synced"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("archive = true\nexlude = []", "line 2: `exlude` is not a setting"),
        ("# archive = true\n\narchive = 'yes'", "line 3: `archive` must be true or false"),
        ("exclude = [1]", "line 1: `exclude` must be a list"),
        ("\narchive = True", "line 2: `archive` is not valid TOML"),
        ('exclude = ["C:\\Users\\me"]', "line 1: `exclude` .*single quotes"),
        ("[roots]\nclaude = []\narchive = true", "line 3: `archive` .*move it above"),
        ("version = 2", "line 1: `version` must be 1"),
    ],
)
def test_a_mistake_in_the_settings_names_its_key_and_line(machine, text, message):
    machine.configure(text)
    with pytest.raises(ConfigError, match=message):
        config.load(str(machine.data / "config.toml"))


def test_a_file_that_another_process_read_meanwhile_is_not_counted_again(machine, monkeypatch):
    machine.claude("s1").turn("ferry")
    look = Refresher.look

    def overtaken(refresher, paths=None):
        plan = look(refresher, paths)
        assert machine.json("refresh")["files_changed"] == 1
        return plan

    monkeypatch.setattr(Refresher, "look", overtaken)
    assert machine.ask("refresh")["files_changed"] == 0
