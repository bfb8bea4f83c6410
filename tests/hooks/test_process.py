"""The hook as an agent runs it: a process that exits with 0, changes no index, and is silent on any trouble."""

import json
import os
import signal
import subprocess
import sys

import pytest

from agent_history_core import locations
from agent_history_core.frontends.hook import ledger
from agent_history_core.sources.hooks import Occasion
from agent_history_core.system import limits, timeouts
from agent_history_core.transport import protocol
from agent_history_mcp import hook
from support.hook_payloads import context_in
from support.machine import CLI, sql, until
from support.pitfalls import PLAIN, REJECTED, WRAPPED, stumble

MODULE = [sys.executable, "-P", "-m", "agent_history_mcp.hook"]
# Runs the hook, and in place of its exit prints the modules that it has imported.
WATCHED = [
    sys.executable,
    "-c",
    "import os, sys; before, leave = set(sys.modules), os._exit\n"
    "os._exit = lambda code: (os.write(2, ' '.join(set(sys.modules) - before).encode()), leave(code))\n"
    "from agent_history_mcp.cli.main import main; main()",
    "hook",
]


@pytest.fixture
def failure(machine, live):
    stumble(machine, "s0", 0)
    machine.ask("refresh")
    return live().run(WRAPPED, REJECTED)


def call(machine, payload, command=MODULE):
    data = payload if isinstance(payload, bytes) else json.dumps(payload, indent=1).encode()
    done = subprocess.run(command, input=data, env=machine.env, cwd=machine.home, capture_output=True, timeout=60)
    assert done.returncode == 0
    assert command is WATCHED or not done.stderr
    return done


def test_it_agrees_with_the_core_on_what_it_cannot_import(machine, monkeypatch):
    assert (hook.DEADLINE, hook.MOST_BYTES) == (timeouts.HOOK, limits.REQUEST_BYTES)
    assert json.loads(hook.GREETING) == protocol.HOOK_GREETING
    assert hook.index_path([]) == locations.index_path()
    monkeypatch.setenv(locations.INDEX_VARIABLE, "~/other.sqlite")
    assert hook.index_path([]) == locations.index_path() != locations.default_index_path()
    assert hook.index_path(["--index", "~/a"]) == hook.index_path(["--index=~/a"]) == str(machine.home / "a")


@pytest.mark.parametrize("command", [MODULE, [*CLI, "hook"]], ids=["module", "command"])
def test_with_no_daemon_it_answers_from_the_index_as_it_is(machine, failure, command):
    machine.claude("unread").turn("A giraffe")
    before = machine.index.read_bytes()
    reply = json.loads(call(machine, failure, command).stdout)
    assert (
        list(reply) == ["hookSpecificOutput"] and reply["hookSpecificOutput"]["hookEventName"] == "PostToolUseFailure"
    )
    assert PLAIN in reply["hookSpecificOutput"]["additionalContext"]
    assert not call(machine, failure, command).stdout
    assert machine.index.read_bytes() == before
    assert ledger.times_spoken(str(machine.index), "claude")[Occasion.FAILURE] == 1


@pytest.mark.posix
@pytest.mark.parametrize("folder", ["", "a-folder-with-a-long-name/" * 5], ids=["usual", "too long for a socket"])
def test_with_the_daemon_it_imports_next_to_nothing(machine, live, folder):
    machine.index = machine.data / folder / machine.index.name
    machine.env[locations.INDEX_VARIABLE] = str(machine.index)
    stumble(machine, "s0", 0)
    machine.ask("refresh")
    machine.daemon()
    done = call(machine, live().run(WRAPPED, REJECTED), WATCHED)
    assert PLAIN in context_in(done.stdout)
    assert {name for name in done.stderr.decode().split() if not name.startswith("agent_history_mcp")} <= {"_socket"}


def test_once_hooks_are_in_use_the_daemon_has_a_start_ready_before_it_is_asked(machine, failure, live):
    call(machine, failure)
    worked_out = machine.home / "worked out"
    machine.daemon(
        "from agent_history_daemon import preparation; preparation._REST_SECONDS = 0.1\n"
        "from agent_history_core.frontends.hook import at_start; lessons = at_start.lessons\n"
        f"at_start.lessons = lambda *given: (lessons(*given), print(file=open({str(worked_out)!r}, 'a')))[0]"
    )
    until(lambda: worked_out.exists() and worked_out.read_text())
    assert PLAIN in context_in(call(machine, live("next").start()).stdout)
    assert worked_out.read_text() == "\n"


def test_the_daemon_takes_in_a_home_that_has_just_appeared_before_it_answers(machine, live):
    machine.ask("refresh")
    machine.daemon(
        "from agent_history_daemon import scheduler; scheduler._TICK_SECONDS = 600\n"
        "from agent_history_core.system import timeouts; timeouts.HOOK_GLANCE = 60"
    )
    machine.cli("list")
    machine.claude("now").turn("Add gift wrap")
    assert "Add gift wrap" in context_in(call(machine, live().start("compact")).stdout)


def test_parallel_failures_hear_the_cure_once(machine, failure):
    machine.daemon()
    hooks = [machine.spawn(MODULE, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(4)]
    for process in hooks:
        process.stdin.write(json.dumps(failure).encode())
        process.stdin.close()
    assert sum(bool(process.stdout.read()) for process in hooks) == 1


def test_an_open_input_does_not_hold_it_up(machine, failure):
    for data, speaks in ((json.dumps(failure | {"note": '}"\\'}), True), ('{"session_id": ', False)):
        process = machine.spawn(MODULE, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process.stdin.write(data.encode())
        process.stdin.flush()
        assert (process.wait(60), bool(process.stdout.read())) == (0, speaks)


@pytest.mark.posix
def test_a_hung_daemon_does_not_hold_it_up(machine, failure):
    os.kill(machine.daemon().pid, signal.SIGSTOP)
    assert not call(machine, failure).stdout


def test_bad_input_gets_silence(machine, failure):
    machine.daemon()
    odd = [failure | {name: value} for name in ("session_id", "cwd", "tool_input", "error") for value in (None, [1])]
    for payload in [b"", b"[]", b"\xff\xfe{}", b"{" * 9999 + b"}" * 9999, b" " * (2 << 20), {}, *odd]:
        assert not call(machine, payload).stdout
    assert not call(machine, failure, [*CLI, "hook", "--index"]).stdout
    assert call(machine, failure | {"session_id": "../\ud800"}).stdout


@pytest.mark.parametrize("trouble", ["damaged", "older", "excluded since", "bad settings"])
def test_an_index_that_needs_work_is_left_alone(machine, failure, trouble):
    if trouble == "damaged":
        machine.index.write_bytes(b"no database" * 999)
    elif trouble == "older":
        sql(machine.index, "PRAGMA user_version = 2")
    else:
        machine.configure('exclude = ["/work/shop"]' if trouble == "excluded since" else "exclude = ")
    before = machine.index.read_bytes()
    assert not call(machine, failure).stdout
    assert machine.index.read_bytes() == before


def test_without_an_index_it_makes_none(machine, live):
    stumble(machine, "s0", 0)
    assert not call(machine, live().start()).stdout
    assert not machine.data.exists()


def test_what_it_said_is_not_indexed(machine):
    said = "Quoted history: the okapi"
    attachment = {"type": "hook_additional_context", "content": [said], "hookEvent": "SessionStart"}
    claude = machine.claude("s1").turn("Begin")
    claude.raw(claude.record("attachment", attachment=attachment))
    machine.codex("s2").turn("Begin too").message("developer", said)
    assert machine.found("okapi") == []
    assert b"okapi" not in machine.stored_bytes()
