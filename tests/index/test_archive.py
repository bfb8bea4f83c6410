"""The archive: never lose."""

import os
import time

import pytest

from agent_history_core.index.store import schema
from support.machine import ids, sql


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
