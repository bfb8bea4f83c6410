"""With no daemon, the shim ends a child that is idle, and starts another for the next call."""

import sys
import time

import anyio
import mcp
import psutil
import pytest

from support.machine import indexed, until

LONGER_THAN_A_LOOK = 2.5  # the shim looks at its child each second


def impatient_shim(seconds=0.0):
    prelude = f"from agent_history_core.system import timeouts; timeouts.IDLE_CHILD = {seconds}"
    return [sys.executable, "-c", f"{prelude}; import agent_history_mcp.__main__"]


@pytest.fixture(autouse=True)
def session(machine):
    return machine.claude("s1").turn("ferry")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_does_not_notice_that_the_child_ends(machine, session, mode):
    async def talk():
        command, *arguments = impatient_shim(1)
        parameters = mcp.StdioServerParameters(command=command, args=arguments, env=machine.env)
        async with mcp.Client(parameters, mode=mode) as client:
            await client.list_tools()
            at_rest = set(psutil.Process().children(recursive=True))
            for word in ("gangway", "bollard"):
                session.turn(word)
                assert "s1" in (await client.call_tool("search_history", {"query": word})).content[0].text
                await anyio.to_thread.run_sync(until, lambda: set(psutil.Process().children(recursive=True)) <= at_rest)

    anyio.run(talk)


@pytest.mark.parametrize("version", ["2025-06-18", "2024-11-05"], ids=["recorded", "not recorded"])
def test_pings_listings_and_notifications_neither_keep_a_child_nor_start_one(machine, version):
    shim = machine.shim(impatient_shim(1), greet=False).greet(version)
    tools = shim.request("tools/list")
    assert "s1" in shim.call("search_history", query="ferry")

    def has_child_after_routine():
        assert (shim.request("ping"), shim.request("tools/list")) == ({}, tools)
        return bool(shim.children())

    until(lambda: not has_child_after_routine())
    shim.write(b'{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}')
    assert not has_child_after_routine()
    assert "s1" in shim.call("search_history", query="ferry")


def test_a_call_that_meets_the_end_of_the_child_is_answered_once(machine):
    shim = machine.shim(impatient_shim())
    for pause in (0, 0.2, 0.5, 0.8, 0.9, 1, 1.1):
        assert "s1" in shim.call("search_history", query="ferry")  # which checks the reply's id
        time.sleep(pause)
    shim.process.stdin.close()
    assert shim.process.wait(30) == 0 and shim.replies.empty()


def test_a_child_stays_through_a_long_call_and_until_its_backlog_is_written(machine):
    machine.ask("refresh")
    machine.claude("bulk").raw({"type": "progress", "data": "x" * (4 << 20)}).turn("ballast")
    shim = machine.shim(impatient_shim())
    with machine.store().database.lock("backlog.lock"):  # as if another process were at it
        shim.send("tools/call", name="search_history", arguments={"query": "ferry"})
        child = until(shim.children)[0]
        assert "partial" in shim.reply()["result"]["content"][0]["text"]
        time.sleep(LONGER_THAN_A_LOOK)
        assert child in shim.children()
    until(lambda: not shim.children())
    assert indexed(machine, "ballast")
