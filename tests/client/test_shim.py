"""The shim and the MCP server, through real processes."""

import json
import signal
import subprocess
import sys

import anyio
import mcp
import psutil
import pytest

from agent_history_core.operations import BY_TOOL
from agent_history_core.sources import own_calls
from agent_history_core.system import limits
from agent_history_daemon import control
from support.machine import OLDER_SHIM, SHIM, Machine, is_gone, until

CALLS = {
    "search_history": {"query": "ferry"},
    "search_graph": {"query": "ferry"},
    "find_fix": {"error": "KeyError: 'berth'"},
    "file_history": {"path": "ferry.py"},
    "recent_work": {},
    "suggest_skills": {},
    "list_sessions": {"source": None},
    "get_session": {"session_id": "s1"},
}


@pytest.fixture(autouse=True)
def session(machine):
    return (
        machine.claude("s1")
        .prompt("The ferry is late")
        .run("make", "KeyError: 'berth'", 1)
        .edit("ferry.py")
        .answer("Rescheduled.")
    )


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_gets_equal_answers_inline_and_from_the_daemon(machine, session, mode):
    async def talk():
        parameters = mcp.StdioServerParameters(command=SHIM[0], args=SHIM[1:], env=machine.env)
        async with mcp.Client(parameters, mode=mode) as client:

            async def answers():
                results = [await client.call_tool(name, arguments) for name, arguments in CALLS.items()]
                assert not any(result.is_error or result.structured_content for result in results)
                return [result.content[0].text for result in results]

            assert "find_fix" in client.instructions
            inline = await answers()
            daemon = await anyio.to_thread.run_sync(machine.daemon)
            await anyio.to_thread.run_sync(
                until,
                lambda: (
                    not any(
                        "agent_history_core.inline" in p.cmdline()
                        for p in psutil.Process().children(True)
                        if not is_gone(p)
                    )
                ),
            )
            assert await answers() == inline
            assert "Rescheduled." in inline[0]
            for number in range(20):
                session.turn(f"just written w{number}x")
                assert (
                    f"turn {number + 2}"
                    in (await client.call_tool("search_history", {"query": f"w{number}x"})).content[0].text
                )
            daemon.kill()
            assert "Rescheduled." in (await client.call_tool("search_history", {"query": "ferry"})).content[0].text

    anyio.run(talk)


def test_the_tools_are_declared_compactly_and_errors_are_one_line(machine):
    shim = machine.shim()
    tools = shim.request("tools/list")["tools"]
    assert {tool["name"] for tool in tools} == set(BY_TOOL) == own_calls.TOOLS
    assert len(json.dumps(tools)) < 8000
    assert [tool["name"] for tool in tools if not tool["annotations"]["readOnlyHint"]] == ["refresh_history_index"]
    for name, arguments, message in [
        ("search_history", {"query": "x", "projet": "y"}, "unknown argument 'projet'"),
        ("search_history", {}, "missing argument `query`"),
        ("search_history", {"query": "x", "source": "vim"}, "source: "),
        ("list_sessions", {"since": "soon"}, "since: cannot read"),
        ("get_session", {"session_id": "zz"}, "no session has the id"),
        ("nothing", {}, "unknown tool"),
    ]:
        result = shim.request("tools/call", name=name, arguments=arguments)
        assert (
            result["isError"] and message in result["content"][0]["text"] and "\n" not in result["content"][0]["text"]
        )


def test_replies_are_bounded_and_say_how_to_get_more(machine):
    for number in range(220):
        session = (
            machine.claude(f"{number:036}", cwd="/work/" + "deep/" * 40)
            .title("title " * 50)
            .prompt("ferry words " * 300)
        )
        session.run("make " + "long " * 99).run("make more " + "long " * 99).answer("ferry\n" * 9000)
    machine.ask("refresh")
    shim = machine.shim()
    assert len(shim.call("search_history", query="ferry wrods")) <= 4000
    for tool, arguments, more in [
        ("search_history", {"query": "ferry", "limit": 999}, "offset="),
        ("list_sessions", {"limit": 999}, "offset="),
        ("get_session", {"session_id": f"{7:036}", "max_chars": 10**6}, "cursor="),
        ("recent_work", {"limit": 999}, "narrow the filters"),
    ]:
        text = shim.call(tool, **arguments)
        assert len(text) <= limits.MCP_CHARS and more in text


def test_the_asking_turn_is_known_from_meta(machine):
    machine.codex("c1").prompt("what about the gangway?")
    shim = machine.shim()
    assert "c1" in shim.call("search_history", query="gangway")
    assert "No matches" in shim.call("search_history", {"threadId": "c1"}, query="gangway")


def test_one_shim_answers_across_a_kill_and_restart_of_the_daemon(machine, session):
    machine.daemon()
    shim = machine.shim()
    assert "s1" in shim.call("search_history", query="ferry") and not shim.children()
    daemon = psutil.Process(control.recorded_pid(str(machine.index)))
    daemon.suspend()
    until(lambda: daemon.status() == psutil.STATUS_STOPPED)
    shim.send("tools/call", name="search_history", arguments={"query": "ferry"})  # in flight when it dies
    daemon.kill()
    assert "s1" in shim.reply()["result"]["content"][0]["text"] and shim.children()
    machine.daemon()
    until(lambda: not shim.children())
    session.turn("gangway")
    assert "s1 turn 2" in shim.call("search_history", query="gangway") and not shim.children()


@pytest.mark.posix
def test_a_suspended_daemon_that_holds_the_lock_gives_a_stale_inline_answer(machine, session):
    machine.ask("refresh")
    daemon, shim = machine.daemon(), machine.shim()
    daemon.send_signal(signal.SIGSTOP)
    with machine.store().database.lock("write.lock", 5):
        session.turn("gangway")
        for text in (shim.call("search_history", query="ferry"), machine.cli("search", "ferry").stdout):
            assert "s1" in text and "stale" in text
    assert "does not answer" in machine.json("status")["problems"][0]["message"]
    assert "stopped" in machine.cli("daemon", "stop").stdout


def test_shim_and_child_end_with_their_input_after_answering(machine):
    shim = machine.shim()
    shim.call("list_sessions")
    children = shim.children()
    shim.send("tools/call", name="search_history", arguments={"query": "ferry"})
    shim.process.stdin.close()
    assert "s1" in shim.reply()["result"]["content"][0]["text"]
    assert shim.process.wait(30) == 0
    assert children and until(lambda: all(map(is_gone, children)))


@pytest.mark.posix
def test_shim_and_child_end_when_their_parent_dies(machine):
    shim = machine.shim([sys.executable, "-c", f"import subprocess; subprocess.call({SHIM!r})"])
    shim.call("list_sessions")
    family = psutil.Process(shim.process.pid).children(recursive=True)
    shim.process.kill()  # the test keeps the shim's input open
    assert len(family) == 2 and until(lambda: all(map(is_gone, family)))


def test_a_killed_child_is_replaced_and_a_request_that_is_too_long_stops_nothing(machine):
    shim = machine.shim()
    shim.call("list_sessions")
    shim.children()[-1].kill()
    assert "s1" in shim.call("search_history", query="ferry")
    shim.send("tools/call", name="search_history", arguments={"query": "x" * (2 * limits.REQUEST_BYTES)})
    assert "longer than the limit" in shim.reply()["error"]["message"]
    assert shim.request("ping") == {}


def test_callers_with_any_environment_and_a_long_home_reach_one_daemon(tmp_path):
    machine = Machine(tmp_path / ("a long home with spaces " * 4).strip())
    try:
        machine.claude("s1").turn("ferry")
        full = {"XDG_RUNTIME_DIR": str(tmp_path), "TMPDIR": str(tmp_path), "CODEX_HOME": str(machine.codex_home)}
        daemon = machine.daemon(env=full)
        for shim in (machine.shim(env=full), machine.shim()):
            assert "s1" in shim.call("search_history", query="ferry") and not shim.children()
        machine.cli("daemon", "stop")
        assert daemon.wait(30) == 0
    finally:
        machine.close()


def test_a_caller_with_roots_that_the_daemon_does_not_watch_is_served_inline(machine):
    machine.daemon()
    machine.claude_home = machine.home / "second"
    machine.claude("s2").turn("gangway")
    shim = machine.shim(env={"CLAUDE_CONFIG_DIR": str(machine.claude_home)})
    assert "s2" in shim.call("search_history", query="gangway") and shim.children()


@pytest.mark.parametrize("with_daemon", [False, True])
def test_shims_of_two_versions_start_at_once_and_each_file_is_indexed_once(machine, with_daemon):
    for number in range(6):
        machine.claude(f"bulk{number}").raw({"type": "progress", "data": "x" * (1 << 20)}).turn("ballast")
    if with_daemon:
        machine.daemon()
    shims = [machine.shim(OLDER_SHIM if number % 2 else SHIM, greet=False) for number in range(4)]
    for shim in shims:
        shim.greet().send("tools/call", name="refresh_history_index", arguments={})
    changed = [int(shim.reply()["result"]["content"][0]["text"].split(" changed")[0].split()[-1]) for shim in shims]
    assert with_daemon or sum(changed) == 7
    assert all("s1" in shim.call("search_history", query="ferry") for shim in shims)
    assert [bool(shim.children()) for shim in shims] == [not with_daemon, True] * 2


def test_a_backlog_never_blocks_an_agent(machine):
    machine.ask("refresh")
    machine.claude("bulk").raw({"type": "progress", "data": "x" * (4 << 20)}).turn("ballast")
    shim = machine.shim()
    with machine.store().database.lock("backlog.lock"):  # as if another process were still at it
        text = shim.call("search_history", query="ferry")
        assert "partial: 1 of 2 files" in text and "s1" in text
    assert until(lambda: "bulk" in shim.call("search_history", query="ballast"))


def test_the_light_paths_import_nothing_heavy(machine):
    machine.daemon()
    for module, arguments, heavy in (
        ("agent_history_mcp", [], "msgspec"),
        ("agent_history_mcp.cli", ["search", "ferry"], "msgspec"),
        ("agent_history_mcp.cli", ["show", "s1"], "sqlite3"),
    ):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", module, *arguments],
            env=machine.env,
            input="",
            capture_output=True,
            text=True,
        )
        imported = {text.rpartition("|")[2].strip() for text in done.stderr.splitlines()}
        assert done.returncode == 0 and "agent_history_core.transport.protocol" in imported
        assert not imported & {"mcp", "asyncio", "agent_history_core.engine", heavy}
