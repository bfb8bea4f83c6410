"""An index that can be read always answers: on a read-only mount, as in the agents' sandboxes, and on a full disk."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.frozen import FROZEN
from support.machine import CLI, ids, indexed, until

UNSHARE, MOUNT = shutil.which("unshare"), shutil.which("mount")


def can_mount():
    trial = [UNSHARE, "-rm", MOUNT, "-t", "tmpfs", "trial", "/mnt"]
    return bool(UNSHARE and MOUNT) and subprocess.run(trial, capture_output=True).returncode == 0


pytestmark = pytest.mark.skipif(sys.platform != "linux" or not can_mount(), reason="needs a mount namespace")
READ_ONLY = 'mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME"'
FULL = (
    'data="$HOME/.agent-history-mcp" && cp -a "$data" "$HOME/kept" && mount -t tmpfs -o size=4m full "$data"'
    ' && cp -a "$HOME/kept/." "$data" && rm -rf "$HOME/kept" "$data"/*-shm && { cat /dev/zero >"$data/filler"; true; }'
)
each_trouble = pytest.mark.parametrize("trouble", [READ_ONLY, FULL], ids=["read-only", "full"])


def asked(machine, trouble, *arguments):
    """The mounts last as long as the command, and only it sees them."""
    command = [UNSHARE, "-rm", "/bin/sh", "-c", f'{trouble} && exec "$@"', "-", *CLI, *arguments, "--json"]
    environment = machine.env | {"PATH": "/usr/bin:/bin"}
    done = subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@each_trouble
@pytest.mark.parametrize("news", ["none", "a turn", "a backlog"])
def test_the_answer_comes_from_what_is_there_and_is_marked(machine, trouble, news):
    session = machine.claude("s1").turn("fjord")
    machine.ask("refresh")
    if news != "none":
        session.turn("lagoon").raw({"type": "progress", "data": "x" * (4 << 20 if news == "a backlog" else 1)})
    result = asked(machine, trouble, "search", "fjord")
    assert ids(result) == ["s1"] and result["index"]["stale"] and "cannot use the index" in result["index"]["reason"]
    assert "read_only" in [problem["kind"] for problem in asked(machine, trouble, "status")["problems"]]


@each_trouble
def test_what_only_the_write_ahead_log_holds_is_read_without_its_shared_memory(machine, trouble):
    machine.claude("s1").turn("fjord")
    daemon = machine.daemon()
    machine.json("refresh")
    daemon.kill()
    daemon.wait()
    Path(f"{machine.index}-shm").unlink()
    assert Path(f"{machine.index}-wal").stat().st_size
    assert ids(asked(machine, trouble, "search", "fjord")) == ["s1"]


@each_trouble
def test_an_exclusion_holds_though_it_cannot_be_written(machine, trouble):
    machine.claude("private", cwd="/work/vault").turn("zanzibarqx plans")
    machine.claude("open").turn("open plans")
    machine.ask("refresh")
    machine.configure("exclude = ['/work/vault']")
    result = asked(machine, trouble, "search", "zanzibarqz plans")
    assert ids(result) == ["open"] and result["index"]["stale"] and "zanzibarqx" not in str(result)


@each_trouble
def test_an_earlier_releases_index_answers_though_it_cannot_be_upgraded(machine, trouble):
    shutil.copytree(FROZEN / "v1", machine.data)
    result = asked(machine, trouble, "search", "fjord")
    assert ids(result) == ["archived-1"] and "cannot use the index" in result["index"]["reason"]


def test_a_sandbox_that_cannot_reach_the_daemon_sees_what_it_has_written(machine):
    from agent_history_core.transport.unix import socket_path

    without_socket = f"{READ_ONLY} && mount --bind /dev/null '{socket_path(str(machine.index))}'"
    session = machine.claude("s1").turn("fjord")
    machine.daemon()
    session.turn("lagoon")
    until(lambda: indexed(machine, "lagoon"))
    result = asked(machine, without_socket, "search", "lagoon")
    assert ids(result) == ["s1"] and result["index"]["stale"]
