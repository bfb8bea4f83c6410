"""A whole HOME as 0.1.0 left it after `setup`, with what that release said of each session."""

import json
import sqlite3
from contextlib import closing

import pytest

from support.frozen import FROZEN, unpack_home
from support.machine import ids, sql, turns
from support.stand_ins import linux

SAID_BY_THE_RELEASE = json.loads((FROZEN / "home-0.1.0.json").read_bytes())
pytestmark = pytest.mark.posix


@pytest.fixture(autouse=True)
def home(machine):
    unpack_home(machine, "home-0.1.0")
    record = machine.data / "setup.json"
    record.write_text(record.read_text().replace("/home/sam", str(machine.home)))


def said(machine):
    found = {}
    for key in ids(machine.ask("list")):
        shown = machine.ask("show", session_id=key)
        found[key] = {name: shown[name] for name in SAID_BY_THE_RELEASE["live"]}
        found[key]["turns"] = [
            {name: turn[name] for name in ("prompt", "answer", "edited")}
            | {"commands": [[run["command"], run["exit_code"]] for run in turn["commands"]]}
            for turn in shown["turns"]
        ]
    return found


def layout(index):
    with closing(sqlite3.connect(index)) as db:
        named = db.execute("SELECT type, name FROM sqlite_master WHERE type != 'view'").fetchall()
        return {name: db.execute(f"PRAGMA {kind}_xinfo('{name}')").fetchall() for kind, name in named}


@pytest.mark.parametrize("then", ["nothing", "rebuild", "deleted index"])
def test_every_session_reads_back_as_the_release_showed_it(machine, then):
    if then == "rebuild":
        machine.ask("refresh", rebuild=True)
    elif then == "deleted index":
        machine.index.unlink()
    assert said(machine) == SAID_BY_THE_RELEASE
    assert (machine.found("herons"), machine.found("fjords")) == (["live"], ["archived"])
    assert b"anzibarqx" not in machine.stored_bytes()
    assert machine.ask("status", verify=True)["verified"]


def test_the_upgrade_reads_once_keeps_each_archived_copy_and_gives_the_tables_of_a_new_index(machine):
    copies = sql(machine.data / "history_graph.archive.sqlite", "SELECT generation, blocks FROM copies")
    assert machine.ask("refresh")["bytes_read"] > 0  # for the marks that the release did not keep
    assert machine.ask("refresh")["bytes_read"] == 0
    assert sql(machine.data / "history_graph.archive.sqlite", "SELECT generation, blocks FROM copies") == copies
    machine.ask("refresh", index=machine.home / "new.sqlite")
    assert layout(machine.index) == layout(machine.home / "new.sqlite")


def test_a_call_that_the_release_left_open_gets_its_result(machine):
    session = machine.claude("live")
    session.count = 100
    session.call_id = session.records()[-1]["message"]["content"][0]["id"]
    session.result("Exit code 3\nno horn", failed=True).turn("ring the bell")
    machine.ask("refresh")
    session.delete()
    machine.index.unlink()
    [_, second, third] = turns(machine, "live")
    assert (second["commands"][0]["exit_code"], third["prompt"]) == (3, "ring the bell")


def test_a_session_that_only_the_releases_archive_has_can_be_outlined(machine):
    outline = turns(machine, "archived", outline=True)
    assert [turn["prompt"] for turn in outline] == [turn["prompt"] for turn in SAID_BY_THE_RELEASE["archived"]["turns"]]
    assert not any(turn["compacted"] for turn in outline)


def test_a_forgotten_session_can_be_brought_back(machine):
    machine.ask("forget", session_id="forgotten", undo=True)
    assert machine.found("zanzibarqx") == ["forgotten"]


@linux
def test_setup_renews_what_the_release_set_up(machine, tools):
    settings = (machine.data / "config.toml").read_bytes()
    assert set(machine.json("status")["skills"].values()) == {"outdated"}
    machine.cli("setup", "--yes")
    status = machine.json("status")
    assert {*status["skills"].values(), *status["registrations"].values()} == {"installed", "registered"}
    assert (machine.data / "config.toml").read_bytes() == settings


@linux
def test_uninstall_undoes_what_the_release_set_up(machine, tools):
    machine.cli("uninstall", "--yes")
    assert set(machine.json("status")["registrations"].values()) == {"not registered"}
    assert not [path for path in (".claude/skills", ".codex/skills", ".config") if (machine.home / path).exists()]
    assert said(machine) == SAID_BY_THE_RELEASE
