"""A home that another host shares: its daemon holds the lock, and its PID is some other process here."""

import json
import sys
from pathlib import Path

import pytest

from agent_history_core.transport import holder
from support.machine import ids

pytestmark = pytest.mark.posix


@pytest.fixture
def bystander(machine):
    """It has the PID of the other host's daemon, whose lock the test holds."""
    machine.claude("s1").turn("ferry")
    machine.ask("refresh")
    process = machine.spawn([sys.executable, "-c", "import time; time.sleep(999)"])
    with machine.store().database.lock(holder.LOCK):
        sign(machine, process.pid, "lighthouse")
        yield process


def sign(machine, pid, host):
    Path(f"{machine.index}.d/daemon.pid").write_text(str(pid))
    Path(f"{machine.index}.d/daemon.host").write_text(json.dumps({"pid": pid, "host": host}))


def test_every_command_names_the_host_and_queries_are_answered(machine, bystander):
    for action in ("start", "run", "stop"):
        assert "on another host (lighthouse)" in machine.cli("daemon", action, code=1).stderr
    status = machine.json("status")
    assert status["mode"] == "inline" and "another host (lighthouse)" in status["problems"][-1]["message"]
    result = machine.json("search", "ferry")
    assert ids(result) == ["s1"] and "another host (lighthouse)" in result["notes"][-1]
    text = machine.shim().call("search_history", query="ferry")
    assert "s1" in text and "another host (lighthouse)" in text
    assert bystander.poll() is None


def test_setup_and_uninstall_leave_the_daemon_and_its_data(machine, bystander):
    assert "another host (lighthouse)" in machine.cli("setup", "--yes").stdout
    assert "another host (lighthouse)" in machine.cli("uninstall", "--yes", "--purge").stdout
    assert machine.index.exists() and holder.is_held(str(machine.index)) and bystander.poll() is None


def test_neither_the_same_host_name_nor_a_missing_one_is_trusted(machine, bystander):
    sign(machine, bystander.pid, holder.socket.gethostname())
    assert "outside this sandbox or container" in machine.cli("daemon", "stop", code=1).stderr
    Path(f"{machine.index}.d/daemon.host").unlink()
    assert "on another host or in another container" in machine.cli("daemon", "stop", code=1).stderr
    assert bystander.poll() is None


def test_the_daemon_of_another_index_is_not_signalled(machine, bystander):
    other = machine.home / "other.sqlite"
    try:
        machine.cli("daemon", "start", "--index", other)
        sign(machine, holder.find(str(other)).pid, "lighthouse")
        machine.cli("daemon", "stop", code=1)
    finally:
        assert "has stopped" in machine.cli("daemon", "stop", "--index", other).stdout
