"""An agent, an operation and a derived table each take one new folder, and no edit elsewhere."""

import shutil
from pathlib import Path

import pytest

from support.installation import install
from support.machine import ids, indexed, sql, until
from support.transcripts import write_json


def add(machine, folder):
    shutil.copytree(Path(__file__).parent / "toys" / folder, install(machine) / folder)


def tools(shim):
    return {tool["name"]: tool for tool in shim.request("tools/list")["tools"]}


def test_an_agent(machine):
    def chat(*texts):
        entries = [{"at": "2026-03-10T09:00:00Z", "by": "me", "text": text} for text in texts]
        write_json(machine.home / ".jotter" / "chats" / "j1.json", {"folder": "/work/shop", "entries": entries})

    add(machine, "sources/jotter")
    machine.claude("s1").turn("harbour")
    chat("harbour")
    [hit] = machine.json("search", "harbour", "--source", "jotter")["results"]
    assert (hit["session_id"], hit["project"], hit["resume"]) == ("j1", "/work/shop", "jotter open j1")
    assert "jotter" in str(tools(machine.shim())["search_history"]["inputSchema"])
    machine.configure("[roots]\njotter = ['~/.jotter']")
    machine.daemon()
    chat("harbour", "capstan")
    until(lambda: indexed(machine, "capstan"))
    assert "j1 turn 2" in machine.shim().call("search_history", query="capstan", source="jotter")
    assert machine.json("status", "--verify")["sessions_by_source"]["jotter"] == 1


@pytest.mark.parametrize("with_daemon", [False, True])
def test_an_operation(machine, with_daemon):
    add(machine, "queries/longest")
    session = machine.claude("s1").turn("short").turn("a longer one").turn("the longest of them all")
    session.mcp("longest_prompt", {}, "resultword").run("agent-history longest", "resultword")
    if with_daemon:
        machine.daemon()
    assert machine.cli("longest").stdout == "Longest: the longest of them all\n"
    assert machine.json("longest", "--at-most", "15", "--project", "shop")["prompt"] == "a longer one"
    assert machine.json("longest", "--containing", "short")["prompt"] == "short"
    assert "Find the longest prompt" in machine.cli("--help").stdout
    assert "--at-most" in machine.cli("completion", "bash").stdout
    shim = machine.shim()
    assert "Use longest_prompt" in shim.greeting["instructions"]
    assert "at_most" in tools(shim)["longest_prompt"]["inputSchema"]["properties"]
    assert "Longest: short" in shim.call("longest_prompt", at_most=5)
    assert b"resultword" not in machine.stored_bytes()


def test_a_derived_table(machine):
    machine.claude("s1").turn("mind the ZANZIBARQX")
    machine.cli("refresh")
    add(machine, "index/projections/shouts")
    assert machine.json("refresh")["bytes_read"] == 0
    machine.claude("s2").turn("and the GAP")
    assert machine.json("status", "--verify")["verified"]
    assert sorted(sql(machine.index, "SELECT word FROM shouts")) == [("GAP",), ("ZANZIBARQX",)]
    machine.cli("forget", "s1")
    assert b"ZANZIBARQX" not in machine.stored_bytes()
    machine.cli("refresh", "--rebuild")
    assert sql(machine.index, "SELECT word FROM shouts") == [("GAP",)]
    assert ids(machine.json("list")) == ["s2"]
