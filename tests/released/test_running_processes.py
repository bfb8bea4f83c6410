"""An upgrade under the feet of 0.1.0's own processes. Its code comes from git, so these skip in a shallow clone."""

import io
import shutil
import signal
import sqlite3
import subprocess
import sys
import tarfile

import pytest

from agent_history_core.transport import protocol
from agent_history_daemon import control
from support.installation import ROOT, install
from support.machine import until

RELEASE = "3b50cf3"
pytestmark = pytest.mark.posix
release_indexes = pytest.mark.skipif(
    sqlite3.sqlite_version_info < (3, 35), reason="0.1.0 cannot index with this SQLite"
)


@pytest.fixture(autouse=True)
def release(machine):
    packed = shutil.which("git") and subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True).stdout
    if not packed:
        pytest.skip("the release is not in this clone")
    with tarfile.open(fileobj=io.BytesIO(packed)) as tree:
        tree.extractall(machine.home / "release", filter="data")
    install(machine, machine.home / "release")
    machine.claude("s1").turn("harbour")
    assert machine.cli("--version").stdout.split()[-1] == "0.1.0"


def search(shim):
    return shim.call("search_history", query="harbour")


def test_a_shim_that_has_served_nothing_yet_answers(machine):
    shim = machine.shim()
    install(machine)
    assert "s1 turn 1" in search(shim)


@release_indexes
def test_a_shim_follows_its_daemon_into_the_new_release(machine):
    machine.spawn([sys.executable, "-m", "agent_history_daemon"])  # a greeting from this process would restart it now
    until(lambda: machine.json("status")["mode"] == "daemon")
    shim = machine.shim()
    assert "s1 turn 1" in search(shim)
    install(machine)
    assert machine.json("search", "harbour")["results"]
    until(lambda: control.ask(str(machine.index)).get("version") == protocol.VERSION)
    assert "s1 turn 1" in search(shim)
    until(lambda: not shim.children())
    assert "s1" in shim.call("list_sessions")


@release_indexes
def test_a_shim_with_a_server_of_its_own_asks_for_a_restart_until_a_daemon_runs(machine):
    shim = machine.shim()
    assert "s1 turn 1" in search(shim)
    install(machine)
    assert "restart this agent" in shim.call("recent_work").lower()
    machine.cli("refresh")
    assert "restart this agent" in search(shim).lower()
    machine.daemon()
    until(lambda: "s1 turn 1" in search(shim))


@pytest.mark.parametrize("suspended", [False, True])
def test_a_daemon_of_the_release_can_be_stopped(machine, suspended):
    daemon = machine.spawn([sys.executable, "-m", "agent_history_daemon"])
    until(lambda: machine.json("status")["mode"] == "daemon")
    if suspended:
        daemon.send_signal(signal.SIGSTOP)
    install(machine)
    assert "has stopped" in machine.cli("daemon", "stop").stdout and daemon.wait(30) == 0
