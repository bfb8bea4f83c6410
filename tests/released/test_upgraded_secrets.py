"""A HOME in which 0.1.0 stored secrets and machine text: in live, archived, absent and forgotten sessions."""

import shutil

import pytest

from support.frozen import unpack_home
from support.machine import ids, prompts, sql

SECRET = b"lk7wpq2vn9xr4tz8"
pytestmark = pytest.mark.posix


@pytest.fixture(autouse=True)
def home(machine):
    unpack_home(machine, "leaky-0.1.0")
    assert SECRET in machine.stored_bytes().lower() and b"opensesame" in machine.stored_bytes()


def assert_no_old_bytes(machine):
    stored = machine.stored_bytes().lower()
    assert [word for word in (SECRET, b"opensesame", b"anzibarqx") if word in stored] == []


@pytest.mark.parametrize("before", ["nothing", "deleted index", "a further turn", "a daemon"])
def test_the_upgrade_leaves_no_old_bytes_and_loses_and_doubles_nothing(machine, before):
    further = ["further words"] if before == "a further turn" else []
    if further:
        session = machine.claude("live")
        session.count = 100
        session.turn(*further)
    elif before == "deleted index":
        machine.index.unlink()
    elif before == "a daemon":
        machine.daemon()
    machine.cli("refresh")
    assert_no_old_bytes(machine)
    listed = {found["session_id"]: found["archived"] for found in machine.ask("list")["results"]}
    assert listed.pop("away") == (before == "deleted index")
    assert listed == {"archived": True, "compacted": True, "live": False, "rollout": False, "fork": False}
    assert prompts(machine, "live") == ["moor the sloop with **Password:** [REDACTED]", "/varnish", *further]
    assert prompts(machine, "compacted") == ["early words, mysql -p[REDACTED]", "middle words", "late words"]
    assert (prompts(machine, "rollout"), prompts(machine, "fork")) == (["step the mast"], ["own words"])
    assert (machine.found("ketch quay")[0], machine.found("yawl quay")[0]) == ("archived", "away")
    assert machine.ask("status", verify=True)["verified"]


def test_an_archive_that_comes_back_from_a_backup_is_redacted_too(machine):
    archive = machine.data / "history_graph.archive.sqlite"
    shutil.copy(archive, machine.home / "backup")
    machine.ask("refresh")
    (machine.home / "backup").replace(archive)
    assert "archived" in ids(machine.ask("list"))
    assert_no_old_bytes(machine)


def test_an_archive_that_is_off_is_redacted_and_keeps_every_copy(machine):
    machine.configure("archive = false")
    copies = "SELECT generation, blocks FROM copies ORDER BY 1"
    before = sql(machine.data / "history_graph.archive.sqlite", copies)
    machine.ask("refresh")
    assert SECRET not in machine.stored_bytes().lower()
    assert sql(machine.data / "history_graph.archive.sqlite", copies) == before
    assert len(prompts(machine, "live")) == 2
