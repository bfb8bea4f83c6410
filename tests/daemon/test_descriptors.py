"""Many callers under a low limit on file descriptors."""

import psutil
import pytest

from agent_history_core.transport import protocol
from agent_history_daemon import control
from support.machine import ids, until

pytestmark = pytest.mark.posix
CALLERS = 70


def limited(soft, hard="resource.getrlimit(resource.RLIMIT_NOFILE)[1]"):
    return f"import resource; resource.setrlimit(resource.RLIMIT_NOFILE, ({soft}, {hard}))"


def connect(machine):
    """A connection whose server has started, or None if the daemon turns it away."""
    if channel := protocol.reach_daemon(str(machine.index), "mcp"):
        channel.send(b'{"jsonrpc":"2.0","id":1,"method":"ping"}')
        assert channel.receive(30)
    return channel


def test_the_daemon_raises_a_low_soft_limit(machine):
    machine.daemon(limited(256))
    assert all([connect(machine) for _ in range(CALLERS)])  # noqa: C419  # the list keeps them open


def test_under_a_low_hard_limit_callers_are_turned_away_and_the_index_still_works(machine):
    session = machine.claude("s1").turn("ferry")
    daemon, first = machine.daemon(limited(160, 160)), machine.shim()
    others = [connect(machine) for _ in range(CALLERS)]
    assert any(others) and not all(others)
    session.turn("gangway")
    assert "s1 turn 2" in first.call("search_history", query="gangway") and not first.children()
    assert ids(machine.json("search", "gangway")) == ["s1"]
    assert "has room for" in machine.json("status")["problems"][-1]["message"]
    assert control.ask(str(machine.index), "stop")["ok"] and daemon.wait(30) == 0


def test_a_caller_that_leaves_gives_its_descriptors_back(machine):
    daemon = psutil.Process(machine.daemon(limited(160, 160)).pid)
    before = daemon.num_fds()
    for _ in range(CALLERS):
        until(lambda: connect(machine)).close()
    until(lambda: daemon.num_fds() < before + 10)
